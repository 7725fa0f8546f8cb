package model

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph/field"
)

// Fields returns each layer's receptive field on the model's input.
func (m *Model) Fields() []field.Field {
	known := map[string]field.Field{}
	for _, input := range m.Inputs {
		known[input.Name] = field.Input()
	}
	fields := make([]field.Field, len(m.Layers))
	for i, layer := range m.Layers {
		var inputs []field.Field
		for _, name := range layer.Inputs {
			input, ok := known[name]
			if !ok {
				input.Why = fmt.Sprintf("no layer computes %s", words.Quote(name))
			}
			inputs = append(inputs, input)
		}
		fields[i] = field.Next(layer.Step, inputs...)
		for _, output := range append([]Value{layer.Value}, layer.Others...) {
			known[output.Name] = fields[i]
		}
	}
	return fields
}
