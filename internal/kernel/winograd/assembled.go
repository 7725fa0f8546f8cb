//go:build (amd64 || arm64) && !purego

package winograd

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/winograd/scheme"
)

// assembly has spread, collect and finish for each of [scheme.All].
type assembly [][3]func(*pass)

// assemble adds an instruction set, whose routines it wraps in the proof of their bounds.
func assemble(isa *kernel.ISA, r routines, all assembly) {
	for i, s := range scheme.All {
		spread, collect, finish := all[i][0], all[i][1], all[i][2]
		r.add(isa, s,
			func(p *pass) {
				p.proveBounds(s.Points, r.least)
				spread(p)
			},
			func(p *pass) {
				p.proveBounds(s.Points, r.least)
				_ = p.peaks[p.channels-1]
				collect(p)
			},
			func(p *pass) {
				p.proveBounds(s.Points, r.least)
				_, _, _ = p.peaks[p.channels-1], p.bias[p.channels-1], p.grid.keep[p.lines-1]
				finish(p)
			})
	}
	table[isa] = &r
}

func (p *pass) proveBounds(points, leastChannels int) {
	last := p.channels - 1
	_ = p.scattered[p.grid.along.largest+p.grid.across.largest+last]
	_ = p.packed[(points-1)*p.step+(p.lines-1)*p.pitch+last]
	_, _ = p.spare[last], p.spare[p.channels-leastChannels]
}
