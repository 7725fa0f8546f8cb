package transposed

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// Run implements [kernel.Program].
func (p *program[T]) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	if p.biasErr != nil {
		return p.biasErr
	}
	p.output = kernel.Data[T](output)
	defer func() { p.output = nil }()
	if p.bias != nil {
		p.log.Note(pathBias)
		p.write(nil, p.Out)
	}
	for i := range p.parts {
		if err := p.runPart(&p.parts[i], inputs); err != nil {
			return err
		}
	}
	return nil
}

func (p *program[T]) runPart(part *part[T], inputs []ops.AnyTensor) error {
	p.log.Note(part.path())
	defer func() { part.result.Data = nil }()
	if part.inPlace {
		part.result.Data = p.output[(part.first[0]*p.Out[1]+part.first[1])*p.depth:]
		return part.Run(&part.result, inputs)
	}
	part.result.Data = p.results[:p.elements(part.size)]
	err := part.Run(&part.result, inputs)
	p.write(part, part.size)
	return err
}

// write moves a part's result to the output, or with no part, the bias.
func (p *program[T]) write(part *part[T], size ops.HW) {
	p.part, p.lines, p.batch = part, p.planes*size[0], max(1, taskElements/(size[1]*p.depth))
	p.team.Run(p, (p.lines+p.batch-1)/p.batch)
}

// Do implements [parallel.Job]. A task is a batch of lines.
func (p *program[T]) Do(_, task int) {
	for line := task * p.batch; line < min((task+1)*p.batch, p.lines); line++ {
		if p.part == nil {
			p.fill(line)
		} else {
			p.interleave(line)
		}
	}
}

// fill repeats one pixel of bias along a line of the output.
func (p *program[T]) fill(line int) {
	length := p.Out[1] * p.depth
	out := p.output[line*length:][:length]
	for done := copy(out, p.bias[line/p.Out[0]*p.depth%p.Filters:][:p.depth]); done < length; {
		done += copy(out[done:], out[:done])
	}
}

// interleave spreads a line of the part's result over its line of the output.
func (p *program[T]) interleave(line int) {
	first, size, depth := p.part.first, p.part.size, p.depth
	row := line/size[0]*p.Out[0] + first[0] + line%size[0]*p.Stride[0]
	in, out := p.part.result.Data[line*size[1]*depth:][:size[1]*depth], p.output[(row*p.Out[1]+first[1])*depth:]
	switch step := p.Stride[1] * depth; {
	case step == depth:
		copy(out, in)
	case depth == 1:
		for i, v := range in {
			out[i*step] = v
		}
	default:
		for i := range size[1] {
			copy(out[i*step:], in[i*depth:][:depth])
		}
	}
}
