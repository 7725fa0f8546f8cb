package conventions

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// families are the cases to draw, of which the invalid are dropped. Each {a|b} is a choice.
var families = []struct {
	count    int
	settings string
}{
	{400, "conv2d size=SIZE kernel_size=TAPS " + sliding},
	{600, "max_pool2d size=SIZE window=TAPS ceil_mode={true|false} " + sliding},
	{900, "avg_pool2d size=SIZE window=TAPS ceil_mode={true|false} count_include_pad={true|false} " + sliding},
	{700, "conv_transpose2d size=SIZE kernel_size=TAPS " + sliding + " output_padding={0|0|0|1|2|1x0}"},
	{1000, "pad shape=1x2x{1|2|3|4|5}x{3|4} pad_mode={constant|reflect|symmetric|edge|wrap} " +
		"padding=[[0,0],[0,0],[{-2|-1|0|1|2|3|4},{-2|-1|0|1|2|3|6}],[{-1|0|0|1|2},{0|1|2}]]"},
	{150, "conv2d size=12 channels=8 filters=8 kernel_size=3 stride=1 padding=valid dtype={uint8|int8} " +
		"kernel_dtype={uint8|int8} kernel_zero_point=0 input_scale=0.5 kernel_scale=0.25 output_scale={128|256|300} " +
		"rounding={double|double_up|single|float}"},
}

const sliding = "stride={1|2|3|4}x{1|1|2} dilation={1|1|1|2|3}x1 " +
	"padding={valid|same_upper|same_upper|same_lower|1|2x1|[[{0|1|2},{0|1|2}],[{0|1},{0|1}]]}"

// choose makes the choices of a family, the innermost first.
func choose(r *rand.Rand, text string) string {
	text = strings.NewReplacer("SIZE", "{3|4|5|6|7|8|9}x{4|5}", "TAPS", "{1|2|3|4}x{1|2|3}").Replace(text)
	for strings.Contains(text, "{") {
		start := strings.LastIndex(text, "{")
		list, rest, _ := strings.Cut(text[start+1:], "}")
		choices := strings.Split(list, "|")
		text = text[:start] + choices[r.IntN(len(choices))] + rest
	}
	return text
}

// build returns the case of a line of settings, with random data and ref's output.
func build(line string) (c ops.Case, err error) {
	settings := strings.Fields(line)
	operator, err := catalog.Lookup(settings[0])
	if err != nil {
		return c, err
	}
	draft := operator.Draft()
	for _, setting := range settings[1:] {
		name, value, _ := strings.Cut(setting, "=")
		if err := draft.Set(name, value); err != nil {
			return c, err
		}
	}
	c, err = draft.Case(func(f catalog.Form) catalog.Rule { return fill.NewNoise(1, f.Name).Random })
	if err != nil {
		return c, err
	}
	c.Expect, err = ref.Run(c.Op, c.Inputs...)
	return c, err
}

// claims has, by a part of each note, what it says that the frameworks do with a
// case. A framework stands for all whose names start so. Its first outcome must
// be seen at least once, and the others may be.
var claims = map[string][]string{
	"can clip pairs":          {"ORT: differs same"},
	"Reflecting past":         {"PyTorch: refuses", "TensorFlow: refuses", "ORT: " + wrong, "TFLite: " + wrong},
	"longer than its axis":    {"TensorFlow: refuses", "TFLite: " + wrong},
	"Wrapping more than once": {"PyTorch: refuses", "ORT 19: " + wrong},
	"reflect cells that":      {"PyTorch: differs", "TFLite: differs", "ORT: " + wrong},
	"mirrors cells that":      {"TFLite: differs"},
	"than a crop leaves":      {"PyTorch: " + wrong, "ORT 19: " + wrong},
	"as if undilated":         {"ORT: " + wrong},
	"can shift":               {"ORT: differs same"},
	"the last cell unread":    {"TFLite XNNPACK: differs same"},
	"Up to opset 18":          {"ORT 18: differs"},
	"From opset 19":           {"ORT 19: differs same"},
	"below the stride":        {"ORT: differs"},
	"output is shorter":       {"ORT: differs"},
	"but shifted":             {"TensorFlow: differs", "Keras: differs", "PyTorch: refuses"},
	"gives this too":          {"TensorFlow: same", "Keras: same", "PyTorch: refuses"},
	"Keras gives":             {"Keras: differs"},
	"refuses to dilate":       {"TensorFlow: refuses", "Keras: refuses"},
	"and ONE round so":        {"TFLite reference: same", "TFLite optimized: " + near, xnnpackNear, "ORT: " + near},
	"Most optimized":          {"TFLite optimized: same", "TFLite reference: " + near, xnnpackNear, "ORT: " + near},
	"XNNPACK rndnu":           {"TFLite: " + near, "ORT: " + near},
	"XNNPACK fp32":            {"ORT: same", "TFLite XNNPACK: same", "TFLite reference: " + near, "TFLite opt: " + near},
	"QLinearConv refuses":     {"ORT: refuses"},
	"refuses SAME padding":    {"ORT: refuses"},
	"refuses padding='same'":  {"PyTorch: refuses same"}, // It is given same_lower as numbers.
	"take one pad for both":   {"PyTorch: refuses"},
	"refuse negative pads":    {"TensorFlow: refuses", "PyTorch: same", "ORT: same"},
	"PAD refuses":             {"TFLite reference: refuses", "TFLite opt: refuses", "TFLite XNNPACK: crashes same"},
	"MIRROR_PAD crops":        {"TFLite: same"},
	"half of its window":      {"PyTorch: refuses"},
	"as it has taps":          {"ORT: refuses"},
	"cannot place":            {"PyTorch: refuses"},
	"crop its output":         {"PyTorch: refuses"},
	"have no symmetric":       {"PyTorch: refuses", "ORT: refuses"},
	"has no edge mode":        {"TensorFlow: refuses", "PyTorch: same"},
	"have no wrap mode":       {"TensorFlow: refuses", "PyTorch: same"},
}

const (
	wrong       = "differs same refuses"
	near        = "differs same"
	xnnpackNear = "TFLite XNNPACK: " + near
)

// observe returns the lines of settings that make a case, their notes, and each framework's outcome.
func observe(t *testing.T, python string, module string) (lines, notes []string, outcomes []map[string]string) {
	t.Helper()
	var cases, problems bytes.Buffer
	r := rand.New(rand.NewPCG(1, 2))
	for _, family := range families {
		for range family.count {
			line := choose(r, family.settings)
			c, err := build(line)
			if err != nil {
				continue
			}
			geometry, _ := catalog.Geometry(c)
			err = json.NewEncoder(&cases).Encode(map[string]any{
				"case": json.RawMessage(casefile.Encode(c)), "settings": factsOf(c).settings, "geometry": geometry,
			})
			if err != nil {
				t.Fatal(err)
			}
			lines, notes = append(lines, line), append(notes, strings.Join(Notes(c), "\n"))
		}
	}
	cmd := exec.CommandContext(t.Context(), python, "testdata/observe.py", module)
	cmd.Stdin, cmd.Stderr = &cases, &problems
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &problems)
	}
	outcomes = make([]map[string]string, len(lines))
	decoder := json.NewDecoder(bytes.NewReader(out))
	for i := range outcomes {
		if err := decoder.Decode(&outcomes[i]); err != nil {
			t.Fatal(err)
		}
	}
	return lines, notes, outcomes
}

// A framework must do what one of a case's notes says of it. If none speaks of
// it, it must give ref's output or refuse.
func TestFrameworksDoWhatTheNotesSay(t *testing.T) {
	for variable, module := range map[string]string{
		"OPEXPLORER_PYTORCH": "torch", "OPEXPLORER_ONNXRUNTIME": "onnxruntime", "OPEXPLORER_TENSORFLOW": "tensorflow",
	} {
		t.Run(module, func(t *testing.T) {
			python := os.Getenv(variable)
			if python == "" {
				t.Skipf("%s names no Python interpreter", variable)
			}
			lines, notes, outcomes := observe(t, python, module)
			seen := map[string]bool{}
			for i, line := range lines {
				for framework, outcome := range outcomes[i] {
					allowed := allowedOutcomes(notes[i], framework, outcome, seen)
					if !slices.Contains(allowed, outcome) {
						t.Errorf("%s: %s: %s, want one of %v", line, framework, outcome, allowed)
					}
				}
			}
			for claim, happened := range seen {
				if !happened {
					t.Errorf("never seen: %s", claim)
				}
			}
			t.Logf("%d cases, %d claims", len(lines), len(seen))
		})
	}
}

// allowedOutcomes also records in seen which of the claims an outcome bears out.
func allowedOutcomes(notes, framework, outcome string, seen map[string]bool) (allowed []string) {
	for part, list := range claims {
		for _, claim := range list {
			who, text, _ := strings.Cut(claim, ": ")
			if !strings.Contains(notes, part) || !strings.HasPrefix(framework, who) {
				continue
			}
			outcomes, key := strings.Fields(text), part+": "+claim
			allowed, seen[key] = append(allowed, outcomes...), seen[key] || outcome == outcomes[0]
		}
	}
	if allowed == nil {
		return []string{"same", "refuses"}
	}
	return allowed
}

func TestEveryClaimBelongsToOneNote(t *testing.T) {
	for part := range claims {
		owners := slices.DeleteFunc(slices.Clone(rules), func(r rule) bool { return !strings.Contains(r.note, part) })
		if len(owners) != 1 {
			t.Errorf("%q is a part of %d notes", part, len(owners))
		}
	}
}
