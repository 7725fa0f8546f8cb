package kernel

import "github.com/opexplorer/opexplorer/ops"

// Epilogue is elementwise work on a program's output, such as a residual sum, which is quickest
// while each part is still in the cache of the thread that wrote it. A driver may take it on.
// If none does, whoever offered it does that work afterwards.
type Epilogue struct {
	Of ops.Spec // the output that it is for
	// Apply finishes the bytes of that output from start to end. Threads may call it at once.
	Apply func(start, end int)
	taken bool
}

// Take returns Apply to a driver that writes so many elements of a type straight to the output, and
// will call it once for each. It returns nil if there is no epilogue, or if that is not the whole output.
func (e *Epilogue) Take(dtype ops.DType, elements int) func(start, end int) {
	if e == nil || e.taken || dtype != e.Of.DType || elements != e.Of.Shape.Len() {
		return nil
	}
	e.taken = true
	return e.Apply
}

// IsTaken reports whether a driver has taken the work on.
func (e *Epilogue) IsTaken() bool { return e != nil && e.taken }
