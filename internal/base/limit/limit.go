// Package limit refuses inputs too large to be meant, before anything is
// allocated for them.
package limit

import (
	"cmp"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

// The default limits. A 4K picture with 64 channels has 5.3e8 elements, and a
// 3×3 convolution of it takes 3.1e11 multiply-adds.
const (
	DefaultElements = 1 << 30
	DefaultWork     = 1 << 41
	DefaultMemory   = 1 << 32
)

// Limits bounds one case. A zero field means its default.
type Limits struct {
	Elements int64 // in any one tensor
	Work     int64 // input elements read, over all outputs
	Memory   int64 // bytes that a network takes to run
}

// MaxElements returns the limit on one tensor's elements.
func (l Limits) MaxElements() int64 { return cmp.Or(l.Elements, DefaultElements) }

// MaxMemory returns the limit on a network's bytes.
func (l Limits) MaxMemory() int64 { return cmp.Or(l.Memory, DefaultMemory) }

// CheckNetwork refuses a network that takes too much memory, for the limit or for the machine.
func (l Limits) CheckNetwork(bytes float64) error {
	if most := float64(l.MaxMemory()); bytes > most {
		return fmt.Errorf("takes the network to %s of memory, more than the limit of %s; raise it with --max-memory",
			spellBytes(bytes), spellBytes(most))
	}
	if most := float64(capacity()); bytes > most {
		return fmt.Errorf("takes the network to %s of memory, and this process can have %s",
			spellBytes(bytes), spellBytes(most))
	}
	return nil
}

func spellBytes(n float64) string { return humanize.IBytes(uint64(min(n, 1<<63))) }

// MaxText returns the most bytes of text that may spell one tensor or case.
func (l Limits) MaxText() int {
	const bytesPerElement = 32
	return int(min(l.MaxElements(), math.MaxInt/bytesPerElement-1<<15)+1<<15) * bytesPerElement
}

// CheckInflation refuses compressed data that grows past 256 MiB and to more
// than 200 times its size, unless the limit on elements has been raised.
func (l Limits) CheckInflation(stored, inflated uint64) error {
	if inflated > 256<<20 && inflated/200 > stored && l.MaxElements() <= DefaultElements {
		return fmt.Errorf("inflates from %d to %d bytes, over 200 times; if that is meant, set --max-elements above %d",
			stored, inflated, DefaultElements)
	}
	return nil
}

// CheckShape refuses a tensor with too many elements.
func (l Limits) CheckShape(shape ops.Shape) error {
	if int64(shape.Len()) > l.MaxElements() {
		return fmt.Errorf("shape %v has more than the limit of %s elements; raise it with --max-elements",
			shape, words.Count(l.MaxElements()))
	}
	return nil
}

// CheckWork refuses a case that would take too long.
func (l Limits) CheckWork(work float64) error {
	if most := float64(cmp.Or(l.Work, DefaultWork)); work > most {
		return fmt.Errorf("the case takes %.3g operations, more than the limit of %.3g; raise it with --max-work",
			work, most)
	}
	return nil
}
