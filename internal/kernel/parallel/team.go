// Package parallel spreads a plan's tasks over threads within microseconds.
//
// Starting a goroutine takes as long as a small operator, so the process keeps
// one set of workers for all plans. A worker spins briefly after a job, and
// then parks: an idle program uses no CPU, and a plan owns no goroutine.
package parallel

import (
	"runtime"
	"sync/atomic"
)

// Job is work cut into numbered tasks.
type Job interface {
	// Do runs one task. No two calls at the same time have the same thread, so
	// thread may index scratch memory.
	Do(thread, task int)
}

// Team runs one job at a time on a fixed number of threads, the caller's included.
type Team struct {
	job     Job
	shares  []share
	offered []*worker
	running atomic.Int32 // workers that have not yet finished or been recalled
	failure atomic.Pointer[any]
}

// share is one thread's run of tasks, on a cache line of its own. A thread
// gets the same run every time, and so finds its data in its own cache; when
// done, it helps with the others.
type share struct {
	next   atomic.Int64
	end    int64
	team   *Team
	thread int
	_      [96]byte
}

// NewTeam returns a team of up to the given number of threads.
func NewTeam(threads int) *Team {
	threads = min(max(threads, 1), maxWorkers+1)
	t := &Team{shares: make([]share, threads), offered: make([]*worker, threads)}
	for i := range t.shares {
		t.shares[i].team, t.shares[i].thread = t, i
	}
	ensureWorkers(threads - 1)
	return t
}

// Threads returns one more than the largest thread that Do may be given.
func (t *Team) Threads() int { return len(t.shares) }

// Run calls job.Do for every task below tasks, and returns when all are done.
// It allocates nothing. A panic on a worker is raised again on the caller.
func (t *Team) Run(job Job, tasks int) {
	threads := min(len(t.shares), tasks)
	if threads <= 1 {
		for task := range tasks {
			job.Do(0, task)
		}
		return
	}
	t.job = job
	for i := range t.shares {
		t.shares[i].next.Store(int64(min(i, threads) * tasks / threads))
		t.shares[i].end = int64(min(i+1, threads) * tasks / threads)
	}
	t.offer(threads)
	t.work(0)
	t.wait()
	t.job = nil
	if failure := t.failure.Swap(nil); failure != nil {
		panic(*failure)
	}
}

// offer hands shares to the workers that are free. The caller does the rest.
func (t *Team) offer(threads int) {
	thread := 1
	for _, w := range *workers.Load() {
		if thread == threads {
			return
		}
		if w.offer(&t.shares[thread]) {
			t.running.Add(1)
			t.offered[thread] = w
			thread++
		}
	}
}

func (t *Team) work(thread int) {
	defer func() {
		if r := recover(); r != nil {
			failure := r
			t.failure.Store(&failure)
		}
	}()
	for i := range t.shares {
		s := &t.shares[(thread+i)%len(t.shares)]
		for task := s.next.Add(1) - 1; task < s.end; task = s.next.Add(1) - 1 {
			t.job.Do(thread, int(task))
		}
	}
}

// wait recalls the offers that no worker has taken up, and waits for the others.
func (t *Team) wait() {
	for thread, w := range t.offered {
		if w != nil && w.recall(&t.shares[thread]) {
			t.running.Add(-1)
		}
		t.offered[thread] = nil
	}
	for spins := 1; t.running.Load() != 0; spins++ {
		if spins%spinsPerYield == 0 {
			runtime.Gosched()
		}
	}
}
