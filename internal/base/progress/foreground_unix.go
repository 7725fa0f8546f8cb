//go:build unix

package progress

import "golang.org/x/sys/unix"

// inForeground reports false for a background job, whose line would cover the shell's prompt.
func inForeground(terminal uintptr) bool {
	foreground, err := unix.IoctlGetInt(int(terminal), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return err != nil || foreground == own
}
