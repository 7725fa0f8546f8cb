//go:build unix

package ui

import "golang.org/x/sys/unix"

// underJobControl reports whether a shell has given the process a group of its
// own. Otherwise nothing could resume it once it is suspended.
func underJobControl() bool {
	group, _ := unix.Getpgid(0)
	session, _ := unix.Getsid(0)
	return group != session
}
