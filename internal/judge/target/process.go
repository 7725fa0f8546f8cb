package target

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/judge/verify"
)

// grace is how long a process that is ending by itself is waited for.
const grace = 500 * time.Millisecond

// process is one run of a command, with all that it starts.
type process struct {
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout *os.File
	lines  *bufio.Reader
	stderr tail // to be read only after exited
	exited chan struct{}
}

func start(command string) (*process, error) {
	// Wait would close a StdoutPipe, and could lose the last answer.
	stdout, childStdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childStdout.Close()
	p := &process{
		cmd: shell(command), stdout: stdout, lines: bufio.NewReaderSize(stdout, 1<<16), exited: make(chan struct{}),
	}
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = childStdout, &p.stderr, grace
	if p.stdin, err = p.cmd.StdinPipe(); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, stdout.Close())
	}
	go func() {
		_ = p.cmd.Wait() // ProcessState has the outcome.
		killTree(p.cmd.Process)
		close(p.exited)
	}()
	return p, nil
}

// stop ends the process if it has not ended by itself after a while.
func (p *process) stop(while time.Duration) {
	if while > 0 {
		_ = p.stdin.Close()
	}
	if !p.exits(while) {
		killTree(p.cmd.Process)
		<-p.exited
	}
	_ = p.stdout.Close()
}

func (p *process) exits(within time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(within):
		return false
	}
}

// exchange sends a line and reads one. After an error the process must be stopped.
func (p *process) exchange(ctx context.Context, request []byte, mostBytes int, patience time.Duration) ([]byte, error) {
	var line []byte
	done, written := make(chan error, 1), make(chan struct{})
	watch := newWatchdog(patience)
	defer watch.stop()
	go func() {
		_, _ = p.stdin.Write(request) // A process that has gone shows in its output.
		close(written)
	}()
	go func() {
		var err error
		line, err = p.readLine(mostBytes, watch.reset)
		if err == nil && line[0] == '{' {
			<-written
		}
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-watch.expired:
		return nil, &verify.Fault{Kind: verify.Hang, Message: fmt.Sprintf(
			"the target hung: no answer in %v (each must end in a newline and be flushed)", patience.Round(time.Millisecond))}
	case err := <-done:
		if _, faulty := errors.AsType[*verify.Fault](err); err == nil || faulty {
			return line, err
		}
	}
	how := "it closed its output"
	if p.exits(2 * grace) {
		how = p.cmd.ProcessState.String()
	}
	return nil, &verify.Fault{Kind: verify.Crash, Message: "the target ended without an answer: " + how}
}

// readLine returns the next line that is not blank. It calls busy for each buffer
// that the target fills, since that target has not hung.
func (p *process) readLine(mostBytes int, busy func()) ([]byte, error) {
	var line []byte
	for read := 0; read <= mostBytes; {
		part, err := p.lines.ReadSlice('\n')
		line, read = append(line, part...), read+len(part)
		if errors.Is(err, bufio.ErrBufferFull) {
			busy()
			continue
		}
		line = bytes.TrimSpace(line)
		if err != nil || len(line) > 0 {
			return line, err
		}
	}
	return nil, &verify.Fault{Kind: verify.Rubbish, Message: fmt.Sprintf(
		"the target printed over %s bytes without finishing an answer: %s",
		words.Count(mostBytes), words.Quote(string(line)))}
}

// tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(b []byte) (int, error) {
	const mostBytes = 4096
	t.text = append(t.text, b...)
	t.text = t.text[max(len(t.text)-mostBytes, 0):]
	return len(b), nil
}

func (t *tail) String() string {
	const mostLines = 12
	lines := strings.Split(strings.TrimSpace(strings.ToValidUTF8(string(t.text), "?")), "\n")
	return strings.Join(lines[max(len(lines)-mostLines, 0):], "\n")
}
