package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/format/feed"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/internal/graph/plan"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// modelRun is the flags of run for a model.
type modelRun struct {
	impl, output string
	all          bool
	sources      *feed.Sources
	shapes       inputShapes
}

func (a *app) runModel(ctx context.Context, path string, flags modelRun) error {
	progress.Say(ctx, "reading "+path)
	g, inputs, err := feed.Open(path, model.Options{InputShapes: flags.shapes, Limits: a.limits}, *flags.sources)
	if err != nil {
		return err
	}
	wanted := g.Outputs
	if flags.all {
		wanted = slices.Concat(g.Inputs, g.Activations(), g.Outputs)
	}
	wanted, blocked := runnable(g, wanted)
	if len(wanted) == 0 {
		return files.Named(path, cmp.Or(blocked, errors.New("has no outputs")))
	}
	isArchive := strings.EqualFold(filepath.Ext(flags.output), ".npz")
	if flags.output != "" && !isArchive && len(wanted) > 1 {
		return fmt.Errorf("-o %s holds one tensor, and there are %d; give a name that ends in .npz",
			flags.output, len(wanted))
	}
	tensors, err := a.computeModel(ctx, g, inputs, wanted, flags.impl)
	if err != nil {
		return files.Named(path, err)
	}
	var arrays []tensorio.Array
	for i, v := range wanted {
		arrays = append(arrays, tensorio.Array{Name: v.Name, Tensor: tensors[i], Half: v.Stored == "float16"})
	}
	switch {
	case isArchive:
		err = tensorio.WriteArchive(flags.output, arrays)
	case flags.output != "":
		err = tensorio.WriteFile(flags.output, tensors[0], feed.LayoutOf(wanted[0], g.Format))
	}
	if err != nil {
		return err
	}
	if flags.output != "" {
		a.notef("wrote %s to %s", words.Plural(len(tensors), "tensor"), flags.output)
	}
	for i := 0; i < len(tensors) && (a.json || flags.output == ""); i++ {
		a.printTensor(wanted[i].Name, tensors[i])
	}
	if blocked != nil {
		return files.Named(path, fmt.Errorf("some tensors are left out: %w", blocked))
	}
	return nil
}

// runnable returns those of some values that can be computed, each name once, and why the first of the others cannot.
func runnable(g *graph.Graph, values []*graph.Value) (kept []*graph.Value, blocked error) {
	obstacles, named := g.Obstacles(), map[string]bool{}
	for _, v := range values {
		if obstacles[v] != nil {
			blocked = cmp.Or(blocked, obstacles[v])
		} else if !named[v.Name] {
			kept, named[v.Name] = append(kept, v), true
		}
	}
	return kept, blocked
}

func (a *app) computeModel(
	ctx context.Context, g *graph.Graph, inputs []ops.AnyTensor, wanted []*graph.Value, impl string,
) ([]ops.AnyTensor, error) {
	switch impl {
	case "fast":
		p, err := plan.New(ctx, g.Inputs, wanted, plan.Options{Fast: a.fast, Limits: a.limits})
		if err != nil {
			return nil, err
		}
		outputs := p.NewOutputs()
		return outputs, p.Run(outputs, inputs, func(step int) error {
			progress.Report(ctx, "steps", step+1, len(p.Steps))
			return ctx.Err()
		})
	case "ref":
		if err := graph.CheckFootprint(a.limits, wanted...); err != nil {
			return nil, err
		}
		e := graph.Evaluator{Given: map[*graph.Value]ops.AnyTensor{}, Limits: a.limits}
		for i, v := range g.Inputs {
			e.Given[v] = inputs[i]
		}
		done, total := 0, len(slices.DeleteFunc(graph.Sorted(nil, wanted...), (*graph.Node).IsView))
		e.Run = func(op ops.Operator, inputs ...ops.AnyTensor) (ops.AnyTensor, error) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			progress.Report(ctx, "nodes", done, total)
			done++
			return ref.Run(op, inputs...)
		}
		return e.All(wanted...)
	}
	return nil, badImpl(impl)
}

// printTensor also names the largest values of a long list, which are a classifier's answer.
func (a *app) printTensor(name string, t ops.AnyTensor) {
	if a.json {
		quoted, _ := json.Marshal(name) // Any string can be marshalled.
		line := append(append([]byte(`{"name":`), words.PlainJSON(quoted)...), ',')
		_, _ = a.stdout.Write(append(append(line, tensorio.AppendJSON(nil, t)[1:]...), '\n'))
		return
	}
	a.printf("%s", name)
	_ = tensorio.Print(a.stdout, t) // Standard output reports its own failures.
	const shown = 5
	shape := t.Spec().Shape
	if shape.Len() <= shown || !slices.Contains(shape, shape.Len()) {
		return
	}
	order := make([]int, shape.Len())
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(t.Float(j), t.Float(i)) })
	var largest []string
	for _, i := range order[:shown] {
		largest = append(largest, fmt.Sprintf("[%d] %.4g", i, t.Float(i)))
	}
	a.printf("largest: %s", strings.Join(largest, ", "))
}
