package bench

import (
	"context"
	"time"

	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/internal/graph/plan"
	"github.com/opexplorer/opexplorer/ops"
)

// NetworkTiming is how long one run of a network takes.
type NetworkTiming struct {
	Name      string       `json:"name"`
	Ns        int64        `json:"ns"`
	Work      float64      `json:"work"`
	Workspace int          `json:"workspace"`
	Layers    []StepTiming `json:"layers,omitempty"`
}

// StepTiming is the share of one step of the plan, which goes by the name of its last layer.
type StepTiming struct {
	Name    string    `json:"name"`
	Op      string    `json:"op"`
	Shape   ops.Shape `json:"shape"`
	Ns      int64     `json:"ns"`
	Work    float64   `json:"work"`
	Kernels []string  `json:"kernels"`
}

// MeasureNetwork returns the median time of the runs that fit in the window, on random inputs.
// With layers it runs as long again, to time each step where it stands.
func MeasureNetwork(ctx context.Context, p *plan.Plan, window time.Duration, layers bool) (NetworkTiming, error) {
	inputs, outputs := make([]ops.AnyTensor, len(p.Inputs)), p.NewOutputs()
	var err error
	for i, v := range p.Inputs {
		inputs[i], err = ops.New(v.Spec) // Wider integers may be indices, and stay 0.
		if v.DType.IsFloat() || v.DType.Size() == 1 {
			inputs[i], err = fill.New(v.Spec, fill.NewNoise(0, v.Name).Random)
		}
		if err != nil {
			return NetworkTiming{}, err
		}
	}
	t := NetworkTiming{Workspace: p.Workspace}
	var steps []StepTiming
	for _, s := range p.Steps {
		steps = append(steps, describe(s))
		t.Work += steps[len(steps)-1].Work
	}
	stopped := func(int) error { return ctx.Err() }
	t.Ns, err = medianTime(window, func() error { return p.Run(outputs, inputs, stopped) })
	if err != nil || !layers {
		return t, err
	}
	times := make([][]float64, len(steps))
	_, err = medianTime(window, func() error {
		last := time.Now()
		return p.Run(outputs, inputs, func(step int) error {
			now := time.Now()
			times[step], last = append(times[step], float64(now.Sub(last))), now
			return ctx.Err()
		})
	})
	for i := 0; i < len(steps) && err == nil; i++ {
		steps[i].Ns = median(times[i])
	}
	t.Layers = steps
	return t, err
}

func describe(s *plan.Step) StepTiming {
	t := StepTiming{Name: s.Result().Node.Layer.Name(), Op: s.Op(), Shape: s.Result().Shape, Kernels: []string{}}
	t.Work = model.Work(&graph.Layer{Nodes: s.Nodes})
	for _, name := range s.Info().Kernels {
		t.Kernels = append(t.Kernels, name.String())
	}
	return t
}
