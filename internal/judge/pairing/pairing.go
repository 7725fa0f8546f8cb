// Package pairing says which of a model's values each tensor of somebody's dump stands for, and
// gives those tensors under the model's names, in its layout and types.
package pairing

import (
	"fmt"
	"sync"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/format/dump"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// Basis is what a pair rests on.
type Basis string

// The bases, from the surest down.
const (
	ByMap   Basis = "map"
	ByName  Basis = "name"
	ByValue Basis = "value"
	ByOrder Basis = "order" // and by shape: the values are unlike
)

// Pair is what became of one dumped tensor.
type Pair struct {
	Tensor string `json:"tensor"` // the dump's name
	// Value is the model's name. It is empty if the tensor stands for nothing in the model.
	Value string `json:"layer"`
	By    Basis  `json:"by,omitempty"`
	// Changes says what was put right, as in "channels last".
	Changes []string `json:"changes,omitempty"`
	// Doubt, unless it is empty, says why the pair may be wrong, or why a tensor has none.
	Doubt string `json:"doubt,omitempty"`
}

// Pairing is a dump as the model would have it: a layerwise.Dump.
type Pairing struct {
	// Graph is the model, read for the shapes of the inputs.
	Graph *graph.Graph
	// Pairs has every dumped tensor, in the dump's order.
	Pairs []Pair
	// Notes are sentences about the dump as a whole, for standard error.
	Notes []string
	// Original has the tensors that were given for the model's inputs, in their order, or is nil.
	// Where the dump lacks an input, Read gives this one.
	Original []ops.AnyTensor
	// Precision is "float16" or "bfloat16" if the dump keeps its activations so, and is to be judged so.
	Precision string
	// Short has a name for display for each of the model's. A map may use it too.
	Short map[string]string
	// Doubted says that Check has found the dump itself in doubt, so that no layer is to be blamed.
	Doubted bool

	reading sync.Mutex // admits one Read at a time
	dump    *dump.Dump
	other   *graph.Graph                             // the model whose run is the dump, if it is one
	tensors map[string]func() (ops.AnyTensor, error) // by the model's names
	noise   map[string]noise                         // by the same names
}

// Has reports whether the dump has one of the model's values.
func (p *Pairing) Has(name string) bool { return p.tensors[name] != nil }

// Read returns one of the model's values as the port has it, in the model's layout and type.
// A tensor whose shape the port got wrong keeps that shape. Nobody may change it.
func (p *Pairing) Read(name string) (ops.AnyTensor, error) {
	if !p.Has(name) {
		return nil, fmt.Errorf("has no tensor for %s", words.Quote(name))
	}
	p.reading.Lock()
	defer p.reading.Unlock()
	return p.tensors[name]()
}

// Close ends the reading.
func (p *Pairing) Close() error { return p.dump.Close() }

// IsPlain reports whether names alone gave every pair, so that the list would tell nothing.
func (p *Pairing) IsPlain() bool {
	for _, pair := range p.Pairs {
		if pair.Value != "" && (pair.By != ByName || pair.Doubt != "") {
			return false
		}
	}
	return true
}

// Of returns the pair that gives one of the model's values, or nil.
func (p *Pairing) Of(name string) *Pair {
	for i := range p.Pairs {
		if p.Pairs[i].Value == name {
			return &p.Pairs[i]
		}
	}
	return nil
}
