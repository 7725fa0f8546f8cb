package homework

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
)

// quiz has the same answers for every student: 1·1 + 2·2 + 4·3 + 5·4 + 700 = 737, and 3x4.
const quiz = `version: 2
title: Quiz
step: Read
op: conv2d
input: [1 2 3; 4 5 6]
kernel: [1 2; 3 4]
bias: [700]
say: Look.
step: Sum
say: Add up.
predict: value
hint: A secret hint.
why: A secret reason.
step: Size
op: conv2d
input: 7x9
kernel: 3x3
stride: 2
say: Count.
predict: size
`

// must is for what a test takes for granted.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// edited reads the quiz with some texts replaced.
func edited(oldNew ...string) *lesson.Lesson {
	return must(lesson.Parse("quiz.txt", []byte(strings.NewReplacer(oldNew...).Replace(quiz)), limit.Limits{}))
}

func written(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "answers.txt")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func contentOf(path string) string { return string(must(os.ReadFile(path))) }

// sat gives s001's answers to the quiz.
func sat(t *testing.T, answers ...string) *Sitting {
	s := must(Sit(must(Assign(edited(), "s001")), filepath.Join(t.TempDir(), "s001.txt")))
	for i, answer := range answers {
		if err := s.Give(i+1, answer); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

// graded spells a file's verdicts, or why it has none.
func graded(l *lesson.Lesson, path string) string {
	paper, err := Grade(l, path)
	if err != nil {
		return strings.TrimPrefix(err.Error(), path+": ")
	}
	var verdicts []string
	for _, m := range paper.Marks {
		verdicts = append(verdicts, string(m.Verdict))
		for _, mistake := range m.Mistakes[:min(len(m.Mistakes), 1)] {
			verdicts = append(verdicts, mistake.ID)
		}
	}
	return strings.Join(verdicts, " ")
}

const typed = "answers version: 1\nlesson: Quiz\nstudent: s001\n"

func TestTypedFiles(t *testing.T) {
	for content, want := range map[string]string{
		typed + "1: 737\n2: 3x4": "right right",
		typed + "1: 37 # unsure": "wrong no_bias unanswered",
		typed + "2: many\n1:":    "unanswered unreadable",
		typed + "1: 5000\nend\n": "wrong unanswered",
		"# by hand\n Answers  Version : 1\nStudent:\ts001\nLesson: QUIZ.txt\n01 : 737": "right unanswered",

		"":                         "is empty",
		quiz:                       "is no answers file",
		"\x89PNG\x00":              "is no answers file",
		"answers version: 2":       `line 1: version "2" is unknown`,
		"answers version: 1\n1: 5": `needs a "lesson:" line`,
		typed:                      "has no line for any question",
		typed + "1: 5\n1: 6":       "line 5: a second answer to question 1",
		typed + "3: 5":             "answers a question 3, but the lesson has 2 questions",
		typed + "0: 5":             "answers a question 0",
		typed + "1 = 5":            `line 4: "1 = 5" is not an answer`,
		typed + "1: 5\n" + typed:   "line 5: \"answers version: 1\" comes after the end",
		typed + "student: s002":    "line 4: a second student",
		typed + "1: 3\xd74":        "line 4: this is not UTF-8",

		strings.Replace(typed, "Quiz", "Exam", 1) + "1: 737":     `answers the lesson "Exam", not "Quiz"`,
		strings.Replace(typed, "s001", "s\x1b[2J", 1) + "1: 737": `the student's name "s\x1b[2J" has a control`,
	} {
		if got := graded(edited(), written(t, content)); !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}

func TestAFileGradesAlikeHoweverItIsSaved(t *testing.T) {
	content := contentOf(sat(t, "37", "3 × 4").Path)
	utf16 := must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content))
	for _, saved := range []string{
		content, "\ufeff" + content, utf16, strings.TrimSpace(content), strings.ReplaceAll(content, " ", "\u00a0"),
		strings.ReplaceAll(content, "\n", " \r\n"), strings.ReplaceAll(content, "\n", "\r"),
	} {
		if got := graded(edited(), written(t, saved)); got != "wrong no_bias right" {
			t.Errorf("%q: %s", saved, got)
		}
	}
}

func TestNoCutFileIsGraded(t *testing.T) {
	content := strings.TrimSpace(contentOf(sat(t, "737", "3x4").Path))
	for length := range len(content) {
		if _, err := parse(content[:length]); err == nil {
			t.Errorf("%q was read", content[:length])
		}
	}
}

func TestOnlyAChangedQuestionGoesUngraded(t *testing.T) {
	path := sat(t, "737", "3x4").Path
	const added = "step: New\nsay: S\npredict: shape\nstep: Size"
	for _, c := range [][3]string{
		{"Add up.", "Sum up.", "right right"},
		{"title: Quiz", "title: The quiz", "right right"},
		{"step: Sum", "# A remark\n\nstep: Total", "right right"},
		{"\n", "\r\n", "right right"},
		{"[1 2; 3 4]", "[[1, 2], [3, 4.0]]", "right right"},
		{"[700]", "[701]", "changed right"},
		{"say: Add up.", "say: Add up.\nselect: 0,1", "changed right"},
		{"stride: 2", "stride: 3", "right changed"},
		{"predict: size", "predict: shape", "right changed"},
		{"step: Size", added, "right changed right"},
	} {
		if got := graded(edited(c[0], c[1]), path); got != c[2] {
			t.Errorf("with %q: got %s, want %s", c[1], got, c[2])
		}
	}
	if got := graded(edited("Quiz", "Exam", "700", "5"), path); !strings.HasPrefix(got, `answers the lesson "Quiz"`) {
		t.Errorf("another lesson with a question in common: %s", got)
	}
}

func TestSittingsKeepEachOthersAnswersAndRemarks(t *testing.T) {
	first := sat(t, "737")
	remarked := strings.Replace(contentOf(first.Path), "737", "737 # sure", 1)
	if err := os.WriteFile(first.Path, []byte(remarked), 0o600); err != nil {
		t.Fatal(err)
	}
	second := must(Sit(must(Assign(edited(), " S001")), first.Path))
	if second.Answer(1) != "737" || !slices.Equal(second.Open(), []int{2}) {
		t.Errorf("the second sitting has %q, and %v open", second.Answer(1), second.Open())
	}
	if second.Give(2, "3x4") != nil || first.Give(1, "37") != nil || first.Give(1, "many") == nil {
		t.Error("an answer was refused, or a word taken for one")
	}
	got, content := graded(edited(), first.Path), contentOf(first.Path)
	if got != "wrong no_bias right" || !strings.Contains(content, "# sure") {
		t.Errorf("%s, in\n%s", got, content)
	}
}

func TestASittingKeepsTheAnswerToAQuestionThatHasChanged(t *testing.T) {
	path, changed := sat(t, "737", "3x4").Path, edited("700", "800")
	s := must(Sit(must(Assign(changed, "s001")), path))
	if !s.Outdated(1) || s.Outdated(2) || graded(changed, path) != "changed right" {
		t.Errorf("question 1 is not outdated alone in\n%s", contentOf(path))
	}
	err := s.Give(1, "837")
	if err != nil || graded(changed, path) != "right right" || graded(edited(), path) != "right right" {
		t.Errorf("%v: the file does not answer both editions:\n%s", err, contentOf(path))
	}
}

func TestASittingReplacesNoOtherFile(t *testing.T) {
	for _, content := range []string{
		quiz, "my notes", strings.Replace(typed, "s001", "s002", 1) + "1: 5",
		strings.Replace(typed, "Quiz", "Exam", 1) + "1: 5", typed + "1: 5\nthe rest",
	} {
		path, running := written(t, content), sat(t, "737")
		if _, err := Sit(running.Assignment, path); err == nil {
			t.Errorf("%q was opened", content)
		}
		running.Path = path
		if running.Give(1, "5") == nil || running.Answer(1) != "737" || contentOf(path) != content {
			t.Errorf("%q was replaced, or an answer that is not in it counts as saved", content)
		}
	}
	if _, err := Sit(sat(t).Assignment, filepath.Join(t.TempDir(), "missing", "s001.txt")); err == nil {
		t.Error("a path in no folder was accepted")
	}
}

func TestCellsStayAsTheyAreInASpreadsheet(t *testing.T) {
	for _, kept := range []string{"", "s001", "Žluť 李", "می\u200cخ", "0", "28", "-14", "3x4", "/in/a.txt", "../a", "Mar"} {
		if got := cell(kept); got != kept {
			t.Errorf("%q became %q", kept, got)
		}
	}
	for _, marked := range []string{
		"=1+1", "+5", "-2+3", "-A1", "@SUM(A1)", " =1", "＝1", "5/3", "1/2", "5.2", "1e5", "007", "-0", "123456789012",
		"3-4", "10%", "(5)", "jan2", "March 5", "TRUE", "'a", ".5",
	} {
		if got := cell(marked); got != "'"+marked {
			t.Errorf("%q became %q", marked, got)
		}
	}
	if got := cell("a\x1b[2J\u202e;=1"); got != `a\x1b[2J\u202e;'=1` {
		t.Errorf("got %q", got)
	}
}

func TestOnlyTheKeyHasAnswers(t *testing.T) {
	const markup = `<script>alert("&")</script>`
	a := must(Assign(edited("Add up.", markup, "Quiz", markup, "step: Sum", "step: "+markup), markup))
	page, key := string(must(a.Sheet(t.Context(), false))), string(must(a.Sheet(t.Context(), true)))
	for _, secret := range []string{">737<", ">3x4<", "3×4", "secret reason", "without the bias"} {
		if strings.Contains(page, secret) || !strings.Contains(key, secret) {
			t.Errorf("%q is on the sheet, or is not in the key", secret)
		}
	}
	for _, unwanted := range []string{"<script", "http", "secret hint"} {
		if strings.Contains(page+key, unwanted) {
			t.Errorf("a page has %q", unwanted)
		}
	}
	if !strings.Contains(page, ">700<") || strings.Count(page, "<svg") != 3 {
		t.Errorf("the sheet lacks a figure, or the bias:\n%s", page)
	}
}

func TestASheetRefusesAQuestionThatItCannotShow(t *testing.T) {
	large := edited("[1 2 3; 4 5 6]", "1x90x5x5", "[1 2; 3 4]", "1x90x5x5")
	_, err := must(Assign(large, "s001")).Sheet(t.Context(), false)
	if err == nil || !strings.Contains(err.Error(), "step 2") {
		t.Errorf("got %v", err)
	}
}

func TestASheetShowsLongWeights(t *testing.T) {
	for kernel, want := range map[string]string{"blur": ">1/9<", "[0.12345678 1; 2 3]": ">0.12345678<"} {
		input := map[bool]string{true: "8x8", false: "3x3"}[kernel == "blur"]
		l := edited("[1 2 3; 4 5 6]", input, "[1 2; 3 4]", kernel)
		if page, err := must(Assign(l, "s001")).Sheet(t.Context(), false); !strings.Contains(string(page), want) {
			t.Errorf("no %s, error %v", want, err)
		}
	}
}

// FuzzAnswers holds that whatever is read can be graded or refused, and is written back whole.
func FuzzAnswers(f *testing.F) {
	f.Add(typed + "1: 737 # sure\n2: 3x4")
	f.Add("# head\r\n" + typed + "1 [0123abcd]: 5/3\n1 [89abcdef]:\nend\n# tail")
	a := must(Assign(edited(), "s001"))
	f.Fuzz(func(t *testing.T, content string) {
		read, err := parse(content)
		if err != nil {
			return
		}
		if again, err := parse(string(read.bytes())); err != nil || !reflect.DeepEqual(again, read) {
			t.Fatalf("%+v came back as %+v, %v", read, again, err)
		}
		if matched, stale, err := a.match(read); err == nil {
			found := len(slices.DeleteFunc(matched, func(l *line) bool { return l == nil }))
			if found+len(stale) != len(read.lines) {
				t.Fatalf("%d lines became %d and %d", len(read.lines), found, len(stale))
			}
		}
	})
}
