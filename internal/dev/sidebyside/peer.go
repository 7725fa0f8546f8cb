package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/judge/bench"
)

var peerNames = []string{"onnxruntime", "torch", "tflite"}

// peer is a running peers.py, which times each case that it is sent.
type peer struct {
	name, version string
	cmd           *exec.Cmd
	cases         io.WriteCloser
	answers       *json.Decoder
	stderr        bytes.Buffer
}

func startPeer(name string, threads int) (p *peer, err error) {
	interpreter := *python
	if name == "tflite" {
		interpreter = *tfPython
	}
	p = &peer{name: name}
	p.cmd = exec.Command(interpreter, "-c", bench.PeersScript,
		name, "/dev/stdin", strconv.Itoa(threads), fmt.Sprint(window.Seconds()))
	p.cmd.Stderr = &p.stderr
	if p.cases, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	answers, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.answers = json.NewDecoder(answers)
	return p, p.cmd.Start()
}

// time returns 0 for a case that the peer cannot run.
func (p *peer) time(line []byte) (ns float64, err error) {
	var answer struct {
		Ns      float64
		Version string
	}
	if _, err = fmt.Fprintf(p.cases, "%s\n", bytes.TrimSpace(line)); err == nil {
		err = p.answers.Decode(&answer)
	}
	if err != nil {
		p.stop()
		return 0, fmt.Errorf("%s gave no answer: %w\n%s", p.name, err, &p.stderr)
	}
	p.version = answer.Version
	return answer.Ns, nil
}

func (p *peer) stop() {
	p.cases.Close()
	_ = p.cmd.Wait() // A failure has already shown as a missing answer.
}
