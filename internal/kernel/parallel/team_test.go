package parallel

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

type jobFunc func(thread, task int)

func (f jobFunc) Do(thread, task int) { f(thread, task) }

// checkTeam counts in plain memory, so that the race detector checks the ordering too.
func checkTeam(t *testing.T, team *Team) {
	t.Helper()
	inUse := make([]atomic.Bool, team.Threads())
	for tasks := range 70 {
		runs := make([]int, tasks)
		team.Run(jobFunc(func(thread, task int) {
			if inUse[thread].Swap(true) {
				t.Errorf("thread %d runs two tasks at once", thread)
			}
			runs[task]++
			inUse[thread].Store(false)
		}), tasks)
		for task, n := range runs {
			if n != 1 {
				t.Errorf("task %d of %d ran %d times on %d threads", task, tasks, n, team.Threads())
			}
		}
	}
}

func TestConcurrentTeamsRunEachTaskOnce(t *testing.T) {
	var group sync.WaitGroup
	for threads := range 6 {
		group.Go(func() { checkTeam(t, NewTeam(threads)) })
	}
	group.Wait()
}

func TestPanicOnAWorkerReachesTheCaller(t *testing.T) {
	team := NewTeam(2)
	time.Sleep(10 * spinTime) // so that the worker has to be woken
	func() {
		defer func() {
			if got := recover(); got != "planted" {
				t.Errorf("recovered %v", got)
			}
		}()
		started := make(chan struct{})
		team.Run(jobFunc(func(thread, _ int) {
			if thread == 0 {
				<-started
				return
			}
			close(started)
			panic("planted")
		}), 2)
	}()
	checkTeam(t, team)
}

func TestRunAllocatesNothing(t *testing.T) {
	team, job := NewTeam(3), jobFunc(func(int, int) {})
	if n := testing.AllocsPerRun(100, func() { team.Run(job, 9) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
