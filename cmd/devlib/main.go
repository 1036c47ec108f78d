//go:build !manual

// Command devlib installs GPU device libraries for a chosen LLVM and checks them.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
)

func main() {
	runtime.MemProfileRate = 0 // a dynamically linked program samples its allocations unless told not to
	delayFirstCollection()
	ctx, cancel := context.WithCancel(context.Background())
	go cancelOnSignal(cancel)
	os.Exit(execute(ctx, newRootCommand(os.Args[1:]...)))
}

// cancelOnSignal lets the command clean up after a first signal; a second one
// ends the process. Listening starts two threads, so the command does not wait for it.
func cancelOnSignal(cancel context.CancelFunc) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	<-signals
	signal.Stop(signals)
	cancel()
}

// delayFirstCollection lets the heap reach about 48 MB, not 4, before garbage
// is first collected. Most runs end sooner, and nearly all they allocate is live.
func delayFirstCollection() {
	usual := debug.SetGCPercent(1200)
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
