package native

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"
)

// workerFlag, then a name, is the whole command line of a worker.
const workerFlag = "--native-worker"

// Handler answers one request in a worker. Bulk data travels beside the
// request and the reply, which are JSON.
type Handler[Request, Reply any] func(request Request, data []byte) (Reply, []byte, error)

// IsWorker reports whether this process was started as the named worker.
// Packages ask in their init, so that any binary importing them, a test
// included, can be its own worker.
func IsWorker(name string) bool {
	return len(os.Args) == 3 && os.Args[1] == workerFlag && os.Args[2] == name
}

// Serve answers requests until the parent goes away, and never returns.
func Serve[Request, Reply any](handle Handler[Request, Reply]) {
	runtime.LockOSThread() // a driver's current context belongs to one thread
	replies, err := takeStdout()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	requests := make(chan message[Request])
	go func() {
		// Reading goes on during a call, so a hung worker ends with its parent.
		in := bufio.NewReader(os.Stdin)
		for {
			request, err := receive[Request](in)
			if err != nil {
				os.Exit(0)
			}
			requests <- request
		}
	}()
	for request := range requests {
		var reply message[Reply]
		if reply.Body, reply.data, err = handle(request.Body, request.data); err != nil {
			reply.Error = err.Error()
		}
		if send(replies, reply) != nil {
			os.Exit(1)
		}
	}
}

// message is a line of JSON followed by Size bytes.
type message[Body any] struct {
	Body  Body
	Error string `json:",omitempty"`
	Size  int
	data  []byte
}

func send[Body any](w io.Writer, m message[Body]) error {
	m.Size = len(m.data)
	if err := json.NewEncoder(w).Encode(m); err != nil || m.Size == 0 {
		return err
	}
	_, err := w.Write(m.data)
	return err
}

func receive[Body any](r *bufio.Reader) (m message[Body], err error) {
	line, err := r.ReadBytes('\n')
	if err != nil {
		return m, err
	}
	if err = json.Unmarshal(line, &m); err != nil {
		return m, err
	}
	m.data = make([]byte, m.Size)
	_, err = io.ReadFull(r, m.data)
	return m, err
}

// DiedError says that a worker crashed, or was killed for not answering.
type DiedError struct{ Reason string }

func (e *DiedError) Error() string { return e.Reason }

// Died reports whether an error is a *DiedError.
func Died(err error) bool {
	_, died := errors.AsType[*DiedError](err)
	return died
}

// Worker is the parent's end of a worker. It is safe for concurrent use.
type Worker[Request, Reply any] struct {
	mutex    sync.Mutex
	ctx      context.Context
	cmd      *exec.Cmd
	requests io.Writer
	replies  *bufio.Reader
	stderr   bytes.Buffer
	died     error
}

// Start runs this executable again as the named worker.
func Start[Request, Reply any](ctx context.Context, name string) (*Worker[Request, Reply], error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	w := &Worker[Request, Reply]{ctx: ctx, cmd: exec.CommandContext(ctx, self, workerFlag, name)}
	w.cmd.Stderr, w.cmd.WaitDelay = &w.stderr, time.Second
	if w.requests, err = w.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	replies, err := w.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	w.replies = bufio.NewReader(replies)
	return w, w.cmd.Start()
}

// Call sends one request and waits at most limit for its reply.
func (w *Worker[Request, Reply]) Call(limit time.Duration, request Request, data []byte) (Reply, []byte, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	var none Reply
	if w.died != nil {
		return none, nil, w.died
	}
	answered := make(chan *message[Reply], 1)
	go func() { answered <- w.exchange(message[Request]{Body: request, data: data}) }()
	select {
	case reply := <-answered:
		if reply == nil {
			w.died = w.causeOfDeath()
			return none, nil, w.died
		}
		if reply.Error != "" {
			return none, nil, errors.New(reply.Error)
		}
		return reply.Body, reply.data, nil
	case <-time.After(limit):
		w.died = &DiedError{fmt.Sprintf("hung: no answer in %v", limit)}
		w.kill()
		return none, nil, w.died
	}
}

// exchange returns nil when the worker has gone.
func (w *Worker[Request, Reply]) exchange(request message[Request]) *message[Reply] {
	if send(w.requests, request) != nil {
		return nil
	}
	reply, err := receive[Reply](w.replies)
	if err != nil {
		return nil
	}
	return &reply
}

func (w *Worker[Request, Reply]) causeOfDeath() error {
	_ = w.cmd.Process.Kill() // it may have closed its pipe and lived on
	_ = w.cmd.Wait()         // the state says more than the error
	if err := w.ctx.Err(); err != nil {
		return err
	}
	// What follows a blank line or the program counter is Go's own stack dump.
	lastWords, _, _ := strings.Cut(w.stderr.String(), "\nPC=")
	lastWords, _, _ = strings.Cut(lastWords, "\n\ngoroutine ")
	lastWords = strings.TrimSpace(lastWords[max(0, len(lastWords)-500):])
	if lastWords == "" {
		lastWords = w.cmd.ProcessState.String()
	}
	return &DiedError{"crashed: " + lastWords}
}

// kill does not wait: a process stuck inside a kernel driver may never end.
func (w *Worker[Request, Reply]) kill() {
	_ = w.cmd.Process.Kill()
	go func() { _ = w.cmd.Wait() }()
}

// Close ends the worker, which releases all that it holds.
func (w *Worker[Request, Reply]) Close() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.died == nil {
		w.died = os.ErrClosed
		w.kill()
	}
}
