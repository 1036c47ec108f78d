//go:build !manual

package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// listenForSignals lets the command clean up after a first signal; a second one
// ends the process. Listening starts two threads, so the command does not wait for it.
func listenForSignals(args []string, cancel context.CancelFunc) {
	stops := []os.Signal{os.Interrupt, syscall.SIGTERM}
	listen := func() {
		received := make(chan os.Signal, 1)
		signal.Notify(received, stops...)
		<-received
		signal.Stop(received)
		cancel()
	}
	if len(args) == 0 || args[0] != "convert" {
		go listen()
		return
	}
	// A conversion finishes despite a first signal, and those threads cost a short one a twentieth of its time.
	signal.Ignore(stops...)
	time.AfterFunc(50*time.Millisecond, listen)
}
