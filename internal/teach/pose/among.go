package pose

import (
	"context"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
)

// OpenAmong draws one of some steps so that it gives away the answer to none of them, as homework must.
// A step that shares its input with a question on a size shows no size but the input's. One that asks
// nothing is a worked example, unless it resembles a question: then it shows only what is given.
func OpenAmong(ctx context.Context, steps []lesson.Step, i int, notation explain.Notation) (*Source, error) {
	step := steps[i]
	alike := slices.DeleteFunc(slices.Clone(steps), func(other lesson.Step) bool { return !resembles(step, other) })
	isAsked := func(kinds ...string) bool {
		return slices.ContainsFunc(alike, func(other lesson.Step) bool { return predicts(other, kinds...) })
	}
	sizeless := isAsked(lesson.Size, lesson.Shape)
	switch {
	case step.Question != nil:
	case len(alike) == 0:
		return Open(ctx, step, false, notation)
	case isAsked(lesson.Padding):
		step.Question, sizeless = &lesson.Question{Predict: lesson.Padding}, true
	default:
		step.Question, sizeless = &lesson.Question{}, true
	}
	if sizeless {
		step.View = ""
	}
	s, err := Open(ctx, step, true, notation)
	if err != nil {
		return nil, err
	}
	if c := s.subject(); c != nil {
		c.sizeless = sizeless
	} else {
		s.picture.(*stack).sizeless = sizeless
	}
	return s, nil
}

// resembles reports whether another step has a question that a step's output might answer. Any operators or stacks
// that start from planes of one size might end alike, and four kinds of answer do not even hang on that size.
func resembles(step, other lesson.Step) bool {
	switch {
	case other.Question == nil:
		return false
	case slices.Equal(inputLengths(step), inputLengths(other)):
		return true
	case !predicts(other, lesson.Parameters, lesson.Padding, lesson.Field, lesson.Stride):
		return false
	case step.Case.Op != nil && other.Case.Op != nil:
		return step.Case.Op.Name() == other.Case.Op.Name()
	case step.Case.Op == nil && other.Case.Op == nil:
		return step.Stack.Layers[0].Window == other.Stack.Layers[0].Window
	}
	return false
}

// UpstreamAnswers returns the steps whose upstream has the size that a step asks for, and starts from the same input.
// A gradient cannot be worked out without it, so no veil helps.
func UpstreamAnswers(steps []lesson.Step, i int) (others []int) {
	asked := steps[i]
	if !predicts(asked, lesson.Size, lesson.Shape) {
		return nil
	}
	var lengths []int
	if asked.Case.Op != nil {
		lengths = lastTwo(catalog.Output(asked.Case).Shape)
	} else if n, err := asked.Stack.Network(); err == nil {
		lengths = n.Levels[len(n.Levels)-1].Size[:]
	}
	for j, other := range steps {
		if j == i || other.Case.Op == nil || !slices.Equal(inputLengths(other), inputLengths(asked)) {
			continue
		}
		upstream := catalog.TensorsOf(other.Case)[catalog.Upstream]
		if upstream != nil && slices.Equal(lastTwo(upstream.Spec().Shape), lengths) {
			others = append(others, j)
		}
	}
	return others
}

func lastTwo(shape []int) []int { return shape[max(len(shape)-2, 0):] }

func inputLengths(step lesson.Step) []int {
	if step.Case.Op == nil {
		return step.Stack.Input[:]
	}
	return lastTwo(step.Case.Inputs[0].Spec().Shape)
}

// loneOutput is the asked cell of an output whose size must not show. Its caption says where it lies.
func (f *frame) loneOutput() *diagram.Grid {
	return &diagram.Grid{
		Title: f.ResultName(), Caption: f.place(f.Result, f.at), Role: diagram.Output, Bounds: explain.Unit(image.Point{}),
		Cell: func(image.Point) diagram.Cell { return diagram.Cell{Text: "?", Mark: diagram.Selected} },
	}
}

// IsPartial reports whether a frame of some room leaves out numbers that the question needs.
func (s *Source) IsPartial(room image.Point) bool {
	return s.choose(diagram.Frame{Cursor: s.Start(), Room: room}, image.Pt(2*room.X, room.Y)).partial
}
