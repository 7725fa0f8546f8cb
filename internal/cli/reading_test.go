package cli

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
)

func inFolderWith(t *testing.T, contents map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range contents {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRemarksGoToStandardErrorAlone(t *testing.T) {
	const padCase = `{"op":"pad","inputs":{"input":%s},"expect":[[5,6],[7,9]]}`
	inFolderWith(t, map[string]string{
		"x.csv": "a,b\n5,6\n7,9\n", "clean.csv": "5,6\n7,9\n",
		"name.json": fmt.Sprintf(padCase, `"x.csv"`), "file.json": fmt.Sprintf(padCase, `{"file":"x.csv","dtype":"int8"}`),
		"got.json": `{"op":"pad","inputs":{"input":"clean.csv"},"got":"x.csv"}`,
	})
	const header = `x.csv: left out the header "a,b" (line 1)`
	for line, want := range map[string]string{
		"run pad --input clean.csv":                  "",
		"run conv2d --input 8x8 --kernel 3":          "",
		"run pad --input x.csv":                      "note: --input: " + header + "\n",
		"diagnose pad --input clean.csv --got x.csv": "note: --got: " + header + "\n",
		"run name.json":                              "note: name.json:1: input: " + header + "\n",
		"check file.json":                            "note: file.json:1: input: " + header + "\n",
		"diagnose got.json":                          "note: got.json:1: got: " + header + "\n",
		"run elemwise --mode neg --a 1,2,3": "note: --a: 1,2,3 is read as the shape 1x2x3, and filled with small numbers; " +
			"to give values, write [1,2,3]\n",
	} {
		stdout, stderr, status := command(t, line+" --json", "")
		if status != 0 || stderr != want || !strings.HasPrefix(stdout, "{") || strings.Count(stdout, "\n") != 1 {
			t.Errorf("%s: status %d, output %q and remarks %q, want %q", line, status, stdout, stderr, want)
		}
	}
}

func TestLongIntegersStayExact(t *testing.T) {
	const big64 = "../format/tensorio/testdata/tables/big64.csv"
	const short = `{"dtype":"int32","shape":[],"data":[2]}`
	for line, want := range map[string]string{
		"pad --dtype int64 --input " + big64:      `"int64","shape":[2],"data":[9007199254740993,1]`,
		"pad --input " + big64:                    `"int64","shape":[2],"data":[9007199254740993,1]`,
		"elemwise --a [2] --b " + big64:           `[9007199254740995,3]`,
		"elemwise --a " + short + " --b " + big64: `[9007199254740995,3]`,
	} {
		expect(t, "run --json "+line, "", 0, want)
	}
	expect(t, "check -", `{"op":"pad","inputs":{"input":[9007199254740993]},"expect":[9007199254740992]}`, 1, "differ")
}

func TestWideIntegersAreConvolvedAsFloats(t *testing.T) {
	const conv = `{"op":%q,"inputs":{"input":{"dtype":%q,"shape":[1,1],"data":[2]},` +
		`"kernel":{"dtype":%q,"shape":[1,1],"data":[3]}}}`
	const want = `"float32","shape":[1,1,1,1],"data":[6]`
	for _, op := range []string{"conv2d", "depthwise_conv2d", "conv_transpose2d"} {
		for _, wide := range []string{"int16", "int32", "int64"} {
			for _, other := range []string{"int8", "uint8", "int16", "int32", "int64", "float32"} {
				expect(t, "run - --json", fmt.Sprintf(conv, op, wide, other), 0, want)
				expect(t, "run - --json", fmt.Sprintf(conv, op, other, wide), 0, want)
			}
		}
	}
}

func TestACasePastTheLimitsIsNeverFilled(t *testing.T) {
	const input = `{"shape":[1,512,1024,1024],"fill":"ones"}` // 2 GiB
	const overWork = `{"op":"conv2d","inputs":{"input":` + input + `,"kernel":{"shape":[512,512,3,3],"fill":"ones"}}}`
	inFolderWith(t, map[string]string{"case.json": overWork, "x.json": input})
	const flags = " conv2d --input 1x512x1024x1024 --kernel 512x512x3x3"
	for line, want := range map[string]string{
		"run case.json": "--max-work",
		"run conv2d --input x.json --kernel 8x3x3x3": "channels",
		"check -":                            "--max-work",
		"run" + flags:                        "--max-work",
		flags:                                "--max-work",
		"run --dtype uint8" + flags:          "--max-work",
		"run --dtype int16" + flags:          "--max-work",
		"run pad --input x.json --padding 1": "--max-elements",
		"run conv2d --input 1x512x1024x1024 --kernel blur":            "--max-work",
		"conv2d --input 1x512x1024x1024 --max-work 1000000":           "--max-work",
		"run max_pool2d --input 20000x20000 --window 5000 --stride 1": "--max-work",
		"run elemwise --a 20000x20000 --b 9x1x1":                      "--max-elements",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		expect(t, line, overWork, 2, want)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 100<<20 {
			t.Errorf("%s: allocated %d bytes", line, allocated)
		}
	}
}

func TestTheExplorerKeepsRemarksOffStandardError(t *testing.T) {
	inFolderWith(t, map[string]string{"x.csv": "a,b\n5,6\n7,9\n"})
	screen, err := os.Create("screen.txt")
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()
	stdout := os.Stdout
	os.Stdout = screen
	_, stderr, _ := command(t, "pad --input x.csv --got x.csv", "")
	os.Stdout = stdout
	text, err := os.ReadFile("screen.txt")
	if err != nil || stderr != "" || strings.Count(string(text), "x.csv:") != 2 {
		t.Errorf("%v: standard error has %q, and the screen is\n%s", err, stderr, text)
	}
}

func TestALessonReportsWhatItsTablesLeaveOut(t *testing.T) {
	inFolderWith(t, map[string]string{
		"x.csv":  "a,b\n5,6\n7,9\n",
		"my.txt": "version: 1\ntitle: T\nstep: One\nop: pad\ninput: x.csv\nsay: Look.\nstep: Two\npadding: 2\nsay: Again.\n",
	})
	if _, stderr, status := command(t, "learn my.txt --check", ""); status != 0 || strings.Count(stderr, "note: ") != 1 {
		t.Errorf("status %d, and on standard error %q", status, stderr)
	}
}

func TestParametersAndExplanationsRoundNoInteger(t *testing.T) {
	const pad = "run pad --input [1] --padding 1 --json "
	expect(t, pad+"--dtype int64 --value 9007199254740995", "", 2, "would be rounded to 9007199254740996")
	expect(t, pad+"--dtype int64 --value 9007199254740995.0", "", 2, "would be rounded to 9007199254740996")
	expect(t, pad+"--dtype int64 --value -9223372036854775808", "", 0, "[-9223372036854775808,1,")
	expect(t, pad+"--dtype int64 --value 1152921504606847000", "", 0, "[1152921504606846976,1,")
	expect(t, pad+"--value 9007199254740995", "", 0, "float32")

	const add = "explain elemwise --a [9007199254740993] --b [2] --at 0"
	expect(t, add, "", 0, "→ 9007199254740995")
	expect(t, add+" --json", "", 0, `"x":9007199254740993`)
	expect(t, "explain max_pool2d --input [[9007199254740993,1]] --window 1x2 --at 0,0", "", 0, "→ 9007199254740993")
}
