package convert

import (
	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/ops"
)

// channels is the quantization of a tensor that is seen as [outer, channel, run].
type channels struct {
	scales []float32
	zeros  []int32
	run    int // elements in a row that share a scale
}

func channelsOf(codes ops.Spec, axis int) channels {
	q := codes.Quantization
	c := channels{run: codes.Shape.Len()}
	for channel := range max(len(q.Scale), len(q.ZeroPoint)) {
		c.scales, c.zeros = append(c.scales, q.ScaleOf(channel)), append(c.zeros, q.ZeroPointOf(channel))
	}
	if rank := len(codes.Shape); len(c.scales) > 1 {
		c.run = codes.Shape[dims.Resolve(axis, rank)+1:].Len()
	}
	return c
}

// cursor walks through the elements, and knows the channel of each.
type cursor struct {
	channel, left int // left counts the elements up to the end of the run
	count, run    int
}

func (c *channels) at(offset int) cursor {
	return cursor{offset / c.run % len(c.scales), c.run - offset%c.run, len(c.scales), c.run}
}

// next moves on by n elements, within the run or to its end.
func (c cursor) next(n int) cursor {
	c.left -= n
	if c.left == 0 {
		c.channel, c.left = c.channel+1, c.run
		if c.channel == c.count {
			c.channel = 0
		}
	}
	return c
}

// byRuns gives each long enough run to the assembly, and what the ends of a task leave of one to its twin.
func byRuns[To, From any](
	c channels, flip byte, routine func(y *To, x *From, n int, scale float32, zero, flip uint32),
	twin func(y []To, x []From, first int),
) conversion {
	return typed(func(y []To, x []From, first int) {
		for at := c.at(first); len(y) > 0; {
			n := min(at.left, len(y))
			if n < leastRun {
				twin(y[:n], x[:n], first)
			} else {
				routine(&y[0], &x[:n][0], n, c.scales[at.channel], uint32(byte(c.zeros[at.channel])^flip), uint32(flip))
			}
			y, x, first, at = y[n:], x[n:], first+n, at.next(n)
		}
	})
}
