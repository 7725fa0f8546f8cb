package files

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// deliveryTime is ample for a signal that a process sends itself to arrive.
const deliveryTime = 200 * time.Millisecond

// heldSignals keeps a signal from ending the process until a file is cleared away.
type heldSignals struct {
	arrived chan os.Signal
	watcher sync.WaitGroup
}

func holdSignals() *heldSignals {
	h := &heldSignals{arrived: make(chan os.Signal, 1)}
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(h.arrived, s)
		}
	}
	return h
}

// onArrival has a signal run cleanUp at once, and then take its usual course.
func (h *heldSignals) onArrival(cleanUp func()) {
	h.watcher.Go(func() {
		for s := range h.arrived {
			cleanUp()
			signal.Stop(h.arrived)
			resend(s)
		}
	})
}

func (h *heldSignals) release() {
	signal.Stop(h.arrived)
	close(h.arrived)
	h.watcher.Wait()
	for s := range h.arrived {
		resend(s)
	}
}

// resend signals this process. Windows cannot, and there the write fails instead.
func resend(s os.Signal) {
	self, err := os.FindProcess(os.Getpid())
	if err == nil && self.Signal(s) == nil {
		time.Sleep(deliveryTime)
	}
}
