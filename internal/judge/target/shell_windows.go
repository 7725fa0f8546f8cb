package target

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// shell passes the command on as typed, since cmd has quoting rules of its own.
func shell(command string) *exec.Cmd {
	cmd := exec.Command("cmd")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		CmdLine: `cmd /d /s /c "` + command + `"`, CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP,
	}
	return cmd
}

// killTree can find the descendants only of a process that still runs.
func killTree(p *os.Process) {
	// Signal 0 is not supported, and says so only until the process has been waited for.
	if p.Signal(syscall.Signal(0)) == syscall.EWINDOWS { //nolint:errorlint // It is never wrapped.
		_ = exec.Command("taskkill", "/t", "/f", "/pid", strconv.Itoa(p.Pid)).Run()
		_ = p.Kill()
	}
}

func notFound(status int, command, stderr string) bool { return cmdNotFound(status, command, stderr) }

// Quote returns text as one word for the shell.
func Quote(text string) string { return cmdQuote(text) }
