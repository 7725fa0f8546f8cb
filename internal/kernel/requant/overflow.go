package requant

import "github.com/opexplorer/opexplorer/internal/base/rawmem"

// Overflow is a sum that does not fit, or none. Of several, the least is
// reported, so that the error does not depend on the threads.
type Overflow struct {
	found  bool
	filter int
	sum    int64
}

// Merge keeps the lesser of two.
func (o *Overflow) Merge(other Overflow) {
	if other.found && (!o.found || other.filter < o.filter || other.filter == o.filter && other.sum < o.sum) {
		*o = other
	}
}

// Err returns the operator's error, or nil if there is no overflow.
func (o *Overflow) Err(op string, p *Params) error {
	if !o.found {
		return nil
	}
	return p.Overflow(op, o.filter, o.sum)
}

// Store writes the output for a sum of filter f to an element of a tensor's memory. It notes one that does not fit.
func (p *Params) Store(output []byte, at, f int, sum int64, overflow *Overflow) {
	switch {
	case !p.Fits(f, sum):
		overflow.Merge(Overflow{true, f, sum})
	case p.Multipliers == nil:
		rawmem.Cast[int32](output)[at] = p.Apply(f, int32(sum))
	default:
		output[at] = byte(p.Apply(f, int32(sum)))
	}
}
