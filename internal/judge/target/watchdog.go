package target

import (
	"sync/atomic"
	"time"
)

// watchdog is a timer that leaves out the time for which this program is
// suspended, as by ctrl+z. It counts ticks, and those that are missed are dropped.
type watchdog struct {
	expired, stopped chan struct{}
	ticks            atomic.Int32
}

func newWatchdog(patience time.Duration) *watchdog {
	const allowed = 20
	w := &watchdog{expired: make(chan struct{}), stopped: make(chan struct{})}
	go func() {
		ticker := time.NewTicker(patience/allowed + 1)
		defer ticker.Stop()
		for w.ticks.Add(1) <= allowed {
			select {
			case <-ticker.C:
			case <-w.stopped:
				return
			}
		}
		close(w.expired)
	}()
	return w
}

func (w *watchdog) reset() { w.ticks.Store(0) }

func (w *watchdog) stop() { close(w.stopped) }
