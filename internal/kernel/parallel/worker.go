package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxWorkers = 255
	// spinTime covers the gap between two operators of a network; waking a
	// parked thread takes a good part of it.
	spinTime = 200 * time.Microsecond
	// spinsPerYield lets other goroutines run when processors are scarce.
	spinsPerYield = 1 << 14
)

var (
	starting sync.Mutex
	workers  atomic.Pointer[[]*worker]
	// busy marks the mailbox of a worker that has taken up an offer.
	busy = new(share)
)

type worker struct {
	mailbox atomic.Pointer[share] // nil, an offer, or busy
	parked  atomic.Bool
	wake    chan struct{}
	_       [104]byte
}

// ensureWorkers makes sure that there are n workers.
func ensureWorkers(n int) {
	starting.Lock()
	defer starting.Unlock()
	var all []*worker
	if old := workers.Load(); old != nil {
		all = *old
	}
	for len(all) < n {
		w := &worker{wake: make(chan struct{}, 1)}
		all = append(all, w)
		go w.serve()
	}
	workers.Store(&all)
}

func (w *worker) offer(s *share) bool {
	if !w.mailbox.CompareAndSwap(nil, s) {
		return false
	}
	if w.parked.Load() {
		select {
		case w.wake <- struct{}{}:
		default:
		}
	}
	return true
}

func (w *worker) recall(s *share) bool { return w.mailbox.CompareAndSwap(s, nil) }

func (w *worker) serve() {
	for {
		// The flag goes up before the last look, so an offer is either seen
		// here or followed by a wake-up.
		w.parked.Store(true)
		if w.mailbox.Load() == nil {
			<-w.wake
		}
		w.parked.Store(false)
		for w.spin() {
		}
	}
}

// spin runs the next offer, and reports false if none came within spinTime.
func (w *worker) spin() bool {
	for start := time.Now(); time.Since(start) < spinTime; runtime.Gosched() {
		for range spinsPerYield {
			if s := w.mailbox.Load(); s != nil && w.mailbox.CompareAndSwap(s, busy) {
				s.team.work(s.thread)
				w.mailbox.Store(nil)
				s.team.running.Add(-1)
				return true
			}
		}
	}
	return false
}
