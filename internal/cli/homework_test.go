package cli

import (
	"os"
	"strings"
	"testing"
)

// inHomework moves into a copy of the example, and adds some files by name and content.
func inHomework(t *testing.T, files ...string) {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("../../examples/homework")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(files[i], []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func textOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// The example's files stand for those that students have handed in, so a change that outdates them outdates those too.
func TestTheExampleOfHomeworkGradesAsItsManualSays(t *testing.T) {
	manual := textOf(t, "../../docs/homework.md")
	inHomework(t)
	table, summary, status := command(t, "grade week1.txt answers", "")
	rows := strings.Split(strings.ReplaceAll(table, `\`, "/"), "\n")
	if status != 0 || len(rows) != 14 || !strings.Contains(manual, summary) ||
		!strings.Contains(manual, rows[0]+"\n"+rows[5]+"\n") {
		t.Errorf("status %d, and the manual does not show\n%s%s", status, table, summary)
	}
	before := textOf(t, "answers/s002.txt")
	expect(t, "learn week1.txt --student s002 --answers answers/s002.txt", "", 0, "")
	if after := textOf(t, "answers/s002.txt"); after != before {
		t.Errorf("a sitting rewrote the example as\n%s", after)
	}
}

func TestBadFilesAreNamedAndTheRestCount(t *testing.T) {
	const head = "answers version: 1\nlesson: week1.txt\nstudent: "
	inHomework(t, "answers/empty.txt", "", "answers/.DS_Store", "\x00", "answers/photo.png", "\x89PNG",
		"answers/escape.txt", head+"\x1b[2J\n1: 5", "again.txt", head+"S001\n1: 5/3", "formula.txt", head+"=Zoë\n1: \x1b[2J")
	table, summary, status := command(t, "grade week1.txt . missing.txt answers/s001.txt", "")
	for _, want := range []string{
		"5 files graded, and 4 not", "empty.txt: is empty", "photo.png: is no answers file", "escape.txt: the student's",
		"missing.txt: ", `"S001" has 2 files`, "formula.txt: question 1:",
		"S001,1,One output,'5/3,34,wrong", "s001,1,One output,34,34,right", `'=Zoë,1,One output,'\x1b[2J,`,
	} {
		if !strings.Contains(table+summary, want) {
			t.Errorf("no %q in\n%s%s", want, table, summary)
		}
	}
	if status != 2 || strings.Contains(table+summary, "\x1b") {
		t.Errorf("status %d, or an escape code, in %q", status, table+summary)
	}
	expect(t, "grade week1.txt again.txt answers/s001.txt", "", 1, "in again.txt")
	for range 2 { // The second time the table is among the files.
		command(t, "grade week1.txt formula.txt -o grades.csv", "")
		expect(t, "grade week1.txt formula.txt grades.csv -o grades.csv", "", 1, "1 file graded\n")
	}
	if got := textOf(t, "grades.csv"); !strings.HasPrefix(got, "\ufeffstudent,") {
		t.Errorf("Excel would garble %q", got)
	}
}

func TestHomeworksFlags(t *testing.T) {
	const unshowable = "version: 1\ntitle: T\nstep: Big\nop: conv2d\ninput: 1x40x3x3\nkernel: 1x40x3x3\nsay: S\n"
	inHomework(t, "big.html", unshowable+"predict: value", "silent.txt", unshowable, "notes.txt", "mine",
		"fixed.txt", unshowable+"predict: size",
		"leaky.txt", "version: 2\ntitle: T\nstep: A\nop: conv2d\ninput: 5x6\nkernel: 2x2\nsay: S\npredict: size\n"+
			"step: B\ngrad: kernel\nsay: S\npredict: gradient")
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"learn week1.txt --check --student s003", 0, " 1  One output: value = -5\n"},
		{"learn stride --check --student s001", 0, "(question 1 in homework)\n 3  "},
		{"learn fixed.txt --check", 0, "every student has the same answer in step 1\n"},
		{"learn leaky.txt --check", 0, "upstream in step 2 shows the size that step 1 asks for"},
		{"learn big.html --check", 2, `big.html: step 1, "Big": the question does not fit`},
		{"learn week1.txt --student s003 --sheet a.html --key", 0, ""},
		{"learn week1.txt --answers a.txt", 2, "needs --student"},
		{"learn week1.txt --student s001 --answers=", 2, "--answers is empty"},
		{"learn --student s001", 2, "need a lesson"},
		{"learn week1.txt --student s001 --answers a.txt --check", 2, "takes no --answers"},
		{"learn week1.txt --student s001 --key", 2, "needs --sheet"},
		{"learn week1.txt --student s001 --sheet a.pdf", 2, "must end in .html"},
		{"learn big.html --student s001 --sheet big.html", 2, "would replace a lesson"},
		{"learn week1.txt --student s001 --answers week1.txt", 2, "week1.txt: is no answers file"},
		{"learn week1.txt --student s001 --answers answers/s002.txt", 2, `holds the answers of "s002"`},
		{"learn silent.txt --student s001 --answers a.txt", 2, "asks no question"},
		{"grade week1.txt", 2, "needs a lesson, and then"},
		{"grade answers/s001.txt answers/s002.txt", 2, "name the lesson first"},
		{"grade stride answers", 2, `answers the lesson "Week 1: convolution"`},
		{"grade week1.txt answers -o week1.txt", 2, "would replace a lesson"},
		{"grade week1.txt answers/s001.txt -o answers/s002.txt", 2, "would replace a student's answers"},
		{"grade week1.txt answers notes.txt -o notes.txt", 2, "would replace a file that this command reads"},
	} {
		expect(t, c.line, "", c.status, c.want)
	}
	if key := textOf(t, "a.html"); !strings.Contains(key, `class="box">296<`) {
		t.Errorf("the key lacks an answer:\n%s", key)
	}
}
