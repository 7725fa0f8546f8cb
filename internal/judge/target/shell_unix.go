//go:build unix

package target

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// shell runs a command in a process group of its own.
func shell(command string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", command)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

func killTree(p *os.Process) {
	_ = syscall.Kill(-p.Pid, syscall.SIGKILL) // The group may be gone already.
}

// notFound reports the shell's statuses for a program that it cannot find or run.
func notFound(status int, _, _ string) bool { return status == 126 || status == 127 }

// Quote returns text as one word for the shell.
func Quote(text string) string {
	if isPlainWord(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
