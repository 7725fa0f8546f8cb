// Package casefile reads and writes cases as JSON.
package casefile

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/jsonobject"
	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/ops"
)

// newestVersion is the newest format, and the one that Encode writes.
const newestVersion = 1

var caseKeys = []string{"version", "name", "note", "op", "params", "inputs", "expect", "got"}

// Decoder reads cases.
type Decoder struct {
	Dir    string // where the files that a case names are looked for
	Limits limit.Limits

	remark func(string) // hears what was left out of a tensor, or could be read another way
}

// Case decodes and checks one case. On an error the case has at most its Name.
func (d Decoder) Case(text []byte) (ops.Case, error) {
	o, err := jsonobject.Parse(jsonobject.QuoteBareFloats(text))
	if err != nil {
		return ops.Case{}, err
	}
	var name, note, op string
	version := 1
	err = cmp.Or(o.Get("name", &name, "text"), o.Get("version", &version, "a whole number"))
	if err == nil && (version < 1 || version > newestVersion) {
		err = fmt.Errorf("version %d is not known; this opexplorer reads up to version %d", version, newestVersion)
	}
	err = cmp.Or(err, o.OnlyKeys(caseKeys), o.Get("note", &note, "text"), o.Get("op", &op, "an operator's name"))
	if err != nil {
		return ops.Case{Name: name}, err
	}
	c, err := d.build(o, op)
	if err != nil {
		return ops.Case{Name: name}, err
	}
	c.Name, c.Note = name, note
	return c, nil
}

func (d Decoder) build(o jsonobject.Object, op string) (c ops.Case, err error) {
	if op == "" {
		return c, fmt.Errorf("has no op; %s", words.Suggest("", catalog.Names()))
	}
	operator, err := catalog.Lookup(op)
	if err != nil {
		return c, err
	}
	settings, err := settingsOf(o)
	if err != nil {
		return c, err
	}
	inputs, err := o.Child("inputs")
	if err != nil {
		return c, err
	}
	if operator, err = operator.For(settings, inputs[catalog.Upstream] != nil); err != nil {
		return c, err
	}
	if err := inputs.OnlyKeys(operator.Tensors); err != nil {
		return c, fmt.Errorf("inputs: %w", err)
	}
	tensors := catalog.Tensors{}
	for _, name := range inputs.Keys() {
		if tensors[name], err = d.tensor(inputs, operator.Hint(name, settings)); err != nil {
			return c, err
		}
	}
	if tensors, err = operator.Fill(tensors, settings, d.Limits); err != nil {
		return c, err
	}
	if c, err = operator.Build(tensors, settings); err != nil {
		return c, err
	}
	if err = catalog.Admit(c, d.Limits); err != nil {
		return c, err
	}
	if c.Expect, err = d.output(o, "expect", c); err != nil {
		return c, err
	}
	c.Got, err = d.output(o, "got", c)
	return c, err
}

// tensor may return a [catalog.Unfilled].
func (d Decoder) tensor(o jsonobject.Object, hint tensorio.Hint) (ops.AnyTensor, error) {
	hint.Remark = d.remark
	t, err := tensorio.Decoder{Dir: d.Dir, Limits: d.Limits}.Unfilled(o[hint.Name], hint.About(hint.Name))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", hint.Name, err)
	}
	return t, nil
}

// output decodes expect or got, if the case has it.
func (d Decoder) output(o jsonobject.Object, key string, c ops.Case) (ops.AnyTensor, error) {
	if o[key] == nil {
		return nil, nil
	}
	t, err := d.tensor(o, catalog.Of(c).Hint(key, catalog.SettingsOf(c)))
	if err == nil {
		t, err = catalog.Filled(t)
	}
	if err != nil {
		return nil, err
	}
	return catalog.AsOutput(c, t), nil
}

// settingsOf spells each parameter as text. JSON's numbers and lists already are.
func settingsOf(o jsonobject.Object) ([]catalog.Setting, error) {
	params, err := o.Child("params")
	if err != nil {
		return nil, err
	}
	var settings []catalog.Setting
	for _, name := range params.Keys() {
		var text string
		if json.Unmarshal(params[name], &text) != nil {
			text = string(params[name])
		}
		settings = append(settings, catalog.Setting{Name: param.Word(name), Value: text})
	}
	return settings, nil
}

// Encode returns a valid case as one line, with its [catalog.Draft.Stated] parameters
// spelled out and all data inline.
func Encode(c ops.Case) []byte {
	b := fmt.Appendf(nil, `{"version":%d`, newestVersion)
	for _, field := range [][2]string{{"name", c.Name}, {"note", c.Note}, {"op", catalog.Of(c).Name}} {
		if field[1] != "" {
			b = appendField(b, field[0], field[1])
		}
	}
	b = append(appendKey(b, "params"), '{')
	for _, p := range catalog.Open(c).Stated() {
		b = appendField(b, p.Name, p.JSON())
	}
	b = append(appendKey(append(b, '}'), "inputs"), '{')
	tensors := catalog.TensorsOf(c)
	for _, name := range catalog.Of(c).Tensors {
		b = appendTensor(b, name, tensors[name])
	}
	b = appendTensor(append(b, '}'), "expect", c.Expect)
	return append(appendTensor(b, "got", c.Got), '}')
}

func appendKey(b []byte, key string) []byte {
	if b[len(b)-1] != '{' {
		b = append(b, ',')
	}
	return fmt.Appendf(b, "%q:", key)
}

func appendField(b []byte, key string, value any) []byte {
	text, _ := json.Marshal(value) // Parameters hold only text, finite numbers and lists.
	return append(appendKey(b, key), words.PlainJSON(text)...)
}

func appendTensor(b []byte, key string, t ops.AnyTensor) []byte {
	if t == nil {
		return b
	}
	return tensorio.AppendJSON(appendKey(b, key), t)
}
