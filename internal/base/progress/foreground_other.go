//go:build !unix

package progress

func inForeground(uintptr) bool { return true }
