package codegen_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/internal/cli"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/teach/codegen"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// trial is a case and its code.
type trial struct {
	ops.Case
	name, text string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

var documentedRefusal = regexp.MustCompile("quantizes|negative power|cannot interpolate|written for PyTorch|win a tie")

// trials spells each operator's example and some random cases, and writes their
// files to dir. Only Python may refuse, and only for the documented reasons.
func trials(t *testing.T, format codegen.Format, each int, dir string) (all []trial) {
	t.Helper()
	refused, r := 0, rand.New(rand.NewPCG(1, 2))
	operators := catalog.All()
	for _, operator := range operators {
		if operator.Gradient() != nil {
			operators = append(operators, operator.Gradient())
		}
	}
	for _, operator := range operators {
		generator, cases := must(generate.New(operator)), []ops.Case{}
		share := catalogtest.Share(operator, each)
		if operator.Is(catalog.Backward) {
			share = max(each*each/300, 3) // Few of them, but for Python, where each setting has its own code.
		} else {
			cases = append(cases, operator.Example())
		}
		for len(cases) < share {
			c := must(generator.Case(r))
			if _, err := ref.Run(c.Op, c.Inputs...); err == nil {
				cases = append(cases, c)
			}
		}
		for _, c := range cases {
			name := fmt.Sprint("case", len(all))
			code, err := format.Generate(c, name)
			if err != nil {
				refused++
				if format.Extension != ".py" || !documentedRefusal.MatchString(err.Error()) {
					t.Errorf("%s is refused: %v", operator.Name, err)
				}
				continue
			}
			for _, f := range code.Files {
				if err := tensorio.WriteFile(filepath.Join(dir, f.Name), f.Tensor, ops.NCHW); err != nil {
					t.Fatal(err)
				}
			}
			all = append(all, trial{c, name, code.Text})
		}
	}
	t.Logf("%s: %d cases to run, %d refused", format.Name, len(all), refused)
	return all
}

// judge compares the output that a trial has left in dir with ref.
func (c trial) judge(t *testing.T, dir string, tolerance compare.Tolerance) {
	t.Helper()
	got, err := tensorio.ReadFile(filepath.Join(dir, c.name+".npy"), tensorio.Hint{}, limit.Limits{})
	if err != nil {
		t.Errorf("%s has no output: %v\n%s", c.name, err, c.text)
	} else if report := must(compare.Expect(t.Context(), c.Op, c.Inputs...)).Compare(got, tolerance); !report.OK() {
		t.Errorf("%s differs from ref: %v\n%s", c.name, report, c.text)
	}
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var problems bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &problems
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, &problems)
	}
	return string(out)
}

func TestCommandReproducesRef(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	dir := t.TempDir()
	t.Chdir(dir)
	all := trials(t, codegen.Command, 18, dir)
	// A real shell splits the words.
	script := `opexplorer() { printf '%s\t' "$@"; echo; }` + "\n"
	for _, c := range all {
		script += c.text
	}
	write(t, "all.sh", script)
	lines := strings.Split(run(t, dir, "sh", "all.sh"), "\t\n")
	for i, c := range all {
		var out bytes.Buffer
		if cli.Main(t.Context(), append(strings.Split(lines[i], "\t"), "--impl", "ref", "-o", c.name+".npy"), nil, &out,
			&out) != 0 {
			t.Errorf("%s: %s", c.name, &out)
		}
		c.judge(t, dir, compare.Tolerance{})
	}
}

func TestCaseFileReproducesRef(t *testing.T) {
	for _, c := range trials(t, codegen.CaseFile, 10, t.TempDir()) {
		read := must(casefile.Decoder{}.Case([]byte(c.text)))
		if !compare.Identical(must(ref.Run(read.Op, read.Inputs...)), must(ref.Run(c.Op, c.Inputs...))) {
			t.Errorf("another output from %s", c.text)
		}
	}
}

const goDriver = `package main
import ("github.com/opexplorer/opexplorer/internal/format/tensorio"; "github.com/opexplorer/opexplorer/ops")
func keep(name string, y ops.AnyTensor) {
if err := tensorio.WriteFile(name+".npy", y, ops.NCHW); err != nil { panic(err) }
}
func main() {}
`

// The programs are built as one: each main becomes an init, and keeps its output.
func TestGoReproducesRef(t *testing.T) {
	dir, virtual := t.TempDir(), must(filepath.Abs("programs"))
	overlay := map[string]string{}
	add := func(name, text string) {
		overlay[filepath.Join(virtual, name)] = filepath.Join(dir, name)
		write(t, filepath.Join(dir, name), text)
	}
	add("main.go", goDriver)
	all := trials(t, codegen.Go, 12, dir)
	for _, c := range all {
		add(c.name+".go", strings.NewReplacer("func main", "func init", "load[", "load"+c.name+"[",
			"fmt.Println(y)", fmt.Sprintf("keep(fmt.Sprint(%q), y)", c.name)).Replace(c.text))
	}
	listing, binary := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "programs.exe")
	write(t, listing, string(must(json.Marshal(map[string]any{"Replace": overlay}))))
	run(t, ".", "go", "build", "-gcflags=-N -l", "-overlay", listing, "-o", binary, "./programs")
	run(t, dir, binary)
	for _, c := range all {
		plan := must(fast.NewPlan(c.Op, fast.Options{}, ops.Specs(c.Inputs...)...))
		c.judge(t, dir, compare.Tolerance{Winograd: plan.Winograd()})
	}
}

const pythonDriver = `
import glob, numpy
for path in glob.glob("case*.py"):
    scope = {"print": lambda y: numpy.save(path[:-3], y.numpy())}
    try:
        exec(open(path).read(), scope)
    except Exception as error:
        print(path, repr(error)[:300])
`

func TestPythonReproducesRef(t *testing.T) {
	for variable, format := range map[string]codegen.Format{"OPEXPLORER_PYTORCH": codegen.PyTorch,
		"OPEXPLORER_TENSORFLOW": codegen.TensorFlow} {
		t.Run(format.Name, func(t *testing.T) {
			python := os.Getenv(variable)
			if python == "" {
				t.Skipf("%s names no Python interpreter", variable)
			}
			t.Parallel()
			dir := t.TempDir()
			all := trials(t, format, 150, dir)
			for _, c := range all {
				write(t, filepath.Join(dir, c.name+".py"), c.text)
			}
			if raised := run(t, dir, python, "-c", pythonDriver); raised != "" {
				t.Error(raised)
			}
			for _, c := range all {
				c.judge(t, dir, compare.Tolerance{})
			}
		})
	}
}

func TestPyTorchExample(t *testing.T) {
	code := must(codegen.PyTorch.Generate(must(catalog.Lookup("conv2d")).Example(), "conv"))
	if want := "x = F.pad(x, (0, 1, 0, 1))\ny = F.conv2d(x, w, stride=2)\nprint(y)\n"; !strings.HasSuffix(code.Text,
		want) {
		t.Errorf("got\n%s\nwant it to end in\n%s", code.Text, want)
	}
}

func TestAGradientIsTakenByAutogradAndRefusedForTensorFlow(t *testing.T) {
	c := must(catalog.Turned(must(catalog.Lookup("conv2d")).Example(), "kernel", limit.Limits{}))
	const want = "leaf = w.requires_grad_()\nx = F.pad(x, (0, 1, 0, 1))\ny = F.conv2d(x, w, stride=2)\n" +
		"(grad,) = torch.autograd.grad(y, leaf, upstream)\nprint(grad)\n"
	if code := must(codegen.PyTorch.Generate(c, "conv")); !strings.HasSuffix(code.Text, want) {
		t.Errorf("got\n%s\nwant it to end in\n%s", code.Text, want)
	}
	if _, err := codegen.TensorFlow.Generate(c, "conv"); err == nil || !strings.Contains(err.Error(), "PyTorch") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestTensorFlowTransposesWithSameWhereThatIsRight(t *testing.T) {
	for settings, want := range map[string]bool{
		"padding=same_upper stride=2": true, "padding=same_lower stride=2": false, "padding=same_upper stride=4": false,
	} {
		c := catalogtest.Example(t, "conv_transpose2d", strings.Fields("kernel_size=3 "+settings)...)
		if code := must(codegen.TensorFlow.Generate(c, "up")); strings.Contains(code.Text, `"SAME"`) != want {
			t.Errorf("%s: want SAME: %v, in\n%s", settings, want, code.Text)
		}
	}
}
