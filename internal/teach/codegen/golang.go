package codegen

import (
	"fmt"
	"go/format"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

const goMain = `%spackage main

import (
%s

"github.com/opexplorer/opexplorer/ops"
"github.com/opexplorer/opexplorer/ops/fast"
)

func main() {
%s
y, err := fast.Run(op, fast.Options{}, %s)
if err != nil {
log.Fatal(err)
}
fmt.Println(y)
}
`

const goLoad = `
// load reads the n little-endian elements that end a .npy file.
func load[T ops.Element](path string, n int) []T {
data := make([]T, n)
raw, err := os.ReadFile(path)
if err == nil {
_, err = binary.Decode(raw[max(len(raw)-binary.Size(data), 0):], binary.LittleEndian, data)
}
if err != nil {
log.Fatal(err)
}
return data
}
`

// goProgram spells the operator's struct field by field, and so knows no operator.
func goProgram(s *source) (string, error) {
	var body strings.Builder
	var inputs []string
	for _, t := range s.tensors {
		fmt.Fprintf(&body, "%s := %s\n", t.variable(), s.goTensor(t))
		if !catalog.Of(s.Case).Role(t.name).IsConstant() {
			inputs = append(inputs, t.variable())
		}
	}
	body.WriteString("op := " + goOperator(s.Op))
	imports, helpers := `"fmt"; "log"`, ""
	if strings.Contains(body.String(), "math.") {
		imports += `; "math"`
	}
	if len(s.files) > 0 {
		imports, helpers = `"encoding/binary"; `+imports+`; "os"`, goLoad
	}
	text, err := format.Source(fmt.Appendf(nil, goMain+helpers, s.filesNote("//"), imports, &body, commas(inputs...)))
	return string(text), err
}

func goOperator(op ops.Operator) string { return "&" + goStruct(reflect.ValueOf(op).Elem(), "\n") }

func (s *source) goTensor(t named) string {
	spec := t.Spec()
	var data string
	if file, large := s.file(t); large {
		data = fmt.Sprintf("load[%v](%q, %d)", spec.DType, file, spec.Shape.Len())
	} else {
		// A line is a row, unless the rows are too short or too long to read so.
		row := 8
		if rank := len(spec.Shape); rank > 0 && spec.Shape[rank-1] > 1 && spec.Shape[rank-1] <= 16 {
			row = spec.Shape[rank-1]
		}
		data = fmt.Sprintf("[]%v{", spec.DType)
		for offset := range spec.Shape.Len() {
			if offset%row == 0 {
				data += "\n"
			}
			data += goNumber(number(t, offset), spec.DType) + ","
		}
		data += "\n}"
	}
	text := fmt.Sprintf("&ops.Tensor[%v]{\nShape: %s,\nData: %s,\n",
		spec.DType, goValue(reflect.ValueOf(spec.Shape)), data)
	if q := spec.Quantization; len(q.Scale)+len(q.ZeroPoint) > 0 {
		text += "Quantization: " + goValue(reflect.ValueOf(q)) + ",\n"
	}
	return text + "}"
}

func goNumber(text string, dtype ops.DType) string {
	call, special := map[string]string{"NaN": "NaN()", "+Inf": "Inf(1)", "-Inf": "Inf(-1)", "-0": "Copysign(0, -1)"}[text]
	switch {
	case dtype == ops.Bool:
		return fmt.Sprint(text != "0")
	case !special:
		return text
	case dtype == ops.Float32:
		return "float32(math." + call + ")"
	}
	return "math." + call
}

// alwaysSpelled are the types whose zero is a choice like any other, and no default.
var alwaysSpelled = []string{"ElemwiseMode", "ReduceMode", "NormKind", "Interpolation", "DType"}

// goStruct leaves out the fields that are zero, and puts gap between the others.
func goStruct(v reflect.Value, gap string) string {
	text := v.Type().String() + "{" + gap
	for i := range v.NumField() {
		name, field := v.Type().Field(i).Name, v.Field(i)
		switch {
		case field.IsZero() && !slices.Contains(alwaysSpelled, field.Type().Name()):
		case field.Type() == reflect.TypeFor[ops.Operator]():
			text += name + ": " + goOperator(field.Interface().(ops.Operator)) + "," + gap
		case field.Kind() == reflect.Interface:
			text += name + ": " + named{name: strings.ToLower(name)}.variable() + "," + gap
		default:
			text += name + ": " + goValue(field) + "," + gap
		}
	}
	return text + "}"
}

func goValue(v reflect.Value) string {
	switch v.Kind() {
	case reflect.Uint8:
		return goConstant(v)
	case reflect.String:
		return strconv.Quote(v.String())
	case reflect.Struct:
		return goStruct(v, "")
	case reflect.Slice, reflect.Array:
		items := make([]string, v.Len())
		for i := range items {
			items[i] = strings.TrimPrefix(goValue(v.Index(i)), v.Type().Elem().String())
		}
		return v.Type().String() + "{" + commas(items...) + "}"
	case reflect.Float64:
		return goNumber(fmt.Sprint(v), ops.Float64)
	}
	return fmt.Sprint(v)
}
