package diagnose

import (
	"runtime/debug"
	"testing"
)

// Cases make much garbage and keep little, so the usual pace would spend a quarter of the time on collecting it.
func TestMain(m *testing.M) {
	debug.SetGCPercent(400)
	m.Run()
}
