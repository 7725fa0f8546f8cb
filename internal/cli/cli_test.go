package cli

import (
	"encoding/json"
	"strings"
	"testing"
)

// command runs a command line, split at spaces.
func command(t *testing.T, line, stdin string) (stdout, stderr string, status int) {
	t.Helper()
	var out, errs strings.Builder
	status = Main(t.Context(), strings.Fields(line), strings.NewReader(stdin), &out, &errs)
	return out.String(), errs.String(), status
}

func expect(t *testing.T, line, stdin string, wantStatus int, want string) {
	t.Helper()
	if stdout, stderr, status := command(t, line, stdin); status != wantStatus || !strings.Contains(stdout+stderr, want) {
		t.Errorf("%s: status %d, want %d and %q in\n%s%s", line, status, wantStatus, want, stdout, stderr)
	}
}

func TestConformance(t *testing.T) {
	for _, flags := range []string{"", "--isa generic --threads 1"} {
		expect(t, "check testdata/conformance --json "+flags, "", 0, `{"passed":628,"failed":0,"skipped":0}`)
	}
}

const negation = `{"op":"elemwise","params":{"mode":"neg"},"inputs":{"a":{"shape":[2],"data":[1,2]}},` +
	`"expect":{"shape":[2],"data":[-1,2]}}`

func TestCommands(t *testing.T) {
	for _, c := range []struct {
		line, stdin string
		status      int
		want        string
	}{
		{"run - --json", negation, 0, `{"dtype":"float32","shape":[2],"data":[-1,-2]}` + "\n"},
		{"run - --json --impl ref", "{}\n" + negation, 2, "}\n" + `{"dtype":"float32"`},
		{"run conv2d --input 8x8 --kernel 3x3 --stride 2 --padding same", "", 0, "float32 1x1x4x4"},
		{"run conv2d --input 8x8", "", 2, "kernel is missing"},
		{"run conv2 --input 8x8", "", 2, `did you mean "conv2d"?`},
		{"run pad --input 2 --pad_mod edge", "", 2, `did you mean "pad-mode"?`},
		{"run pad --input 2 --isa sse", "", 2, `isa "sse" is not available`},
		{"run matmul --a [[3]] --b [[5]] --dtype int8 --a-scale 1 --b-scale 2 --b-zero-point 1 --output-scale 4 --json",
			"", 0, `"data":[6]`},
		{"run matmul --a [[3]] --b [[5]] --dtype int8 --kernel-zero-point 1", "", 2, "describes --kernel, which is not"},
		{"run", "", 2, "needs an operator"},
		{"check -", negation, 1, "at [1] got -2, want 2"},
		{"explain - --at 1 --json", negation, 0, `"value":-2`},
		{"explain - --at 2", negation, 2, "axis 0 runs from 0 to 1"},
		{"explain conv2d --input 3x3 --kernel 3x3 --padding 1 --at 0,0", "", 0, "⌊(3 + 1 + 1 − 3) / 1⌋ + 1 = 3"},
		{"bench - --json --duration 0", negation, 0, `"ns":`},
		{"verify --cases 20 --seed 3 --json", "", 0, `{"seed":3,"cases":20,"failures":[]`},
		{"verify --shard 3/2", "", 2, "must be I/N"},
	} {
		expect(t, c.line, c.stdin, c.status, c.want)
	}
}

func TestAnOutputFileReadsBack(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, "run - -o y.npy", negation, 0, "wrote float32 2 to y.npy")
	stdout, _, _ := command(t, "run pad --input y.npy --padding 1 --pad-mode edge --json", "")
	var got struct{ Data [4]float64 }
	if err := json.Unmarshal([]byte(stdout), &got); err != nil || got.Data != [4]float64{-1, -1, -2, -2} {
		t.Errorf("got %s, %v", stdout, err)
	}
}
