package app

import (
	"regexp"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/opexplorer/opexplorer/internal/teach/lesson"
)

func (u user) control(letter rune) user {
	u.settle(tea.KeyPressMsg{Code: letter, Mod: tea.ModCtrl})
	return u
}

// givesAway reports whether a screen holds an answer. A small number may
// stand in an input by chance, so it counts only as a result or under the cursor.
func givesAway(screen, answer string) bool {
	if strings.Contains(answer, "x") {
		shown := `(Output|step by step).*\b` + answer + `\b|(size|[HW]|lengths|Field) ?[=:] |■`
		return regexp.MustCompile(shown).MatchString(screen)
	}
	return regexp.MustCompile(`(= |→ |▸ *)` + answer + `\b|step by step`).MatchString(screen)
}

func TestEveryLessonHidesItsAnswersUntilTheyAreGiven(t *testing.T) {
	course, err := lesson.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	for _, size := range []tea.WindowSizeMsg{{Width: 80, Height: 24}, {Width: 200, Height: 60}} {
		for _, l := range course {
			u := sit(t, Config{Learn: true, Lesson: l})
			u.settle(size)
			for _, step := range l.Steps {
				u.sees(step.Title, step.Say[:20])
				if q := step.Question; q != nil {
					// No key of the views may lift the veil.
					before := u.types("tab right s w ? space").draw().String()
					if givesAway(before, q.Answer()) || !u.asking() {
						t.Errorf("%s shows %s too early:\n%s", step.Title, q.Answer(), before)
					}
					u.types("77777 enter").sees("Not 77777, but have another go", q.Ask)
					u.types(q.Answer() + " enter").sees("✓ Yes, " + q.Answer())
					if after := u.draw().String(); !givesAway(after, q.Answer()) {
						t.Errorf("%s does not show why it is %s:\n%s", step.Title, q.Answer(), after)
					}
				}
				u.types("enter")
			}
			u.sees("✓ done", "You have finished: "+l.Title)
		}
	}
}

func TestAStudentSkipsGoesBackPlaysAndLeaves(t *testing.T) {
	u := sit(t, Config{}).types("L").sees("Receptive fields").types("down enter").sees("Stride and dilation, 1 of 4")
	u.types("s").sees("stride 3").types("enter").sees("2 of 4", "stride 2")
	u.types("enter many enter").sees(`"many" cannot be read`)
	u.control('n').sees("3 of 4").control('b').sees("2 of 4").control('a').sees("The answer is 3x3")
	u.types("esc")
	if strings.Contains(u.draw().String(), "2 of 4") {
		t.Error("the lesson stayed after esc")
	}
	u.types("L").sees("at step 2 of 4").types("enter").sees("The answer is 3x3")
}

func TestALessonAsksBeforeItReplacesAnEditedStack(t *testing.T) {
	u := asked(t, "op: conv2d|step: Second|say: S|stack: 9x9 conv5").types("8 n enter").sees("Replace it?")
	u.types("n").sees("1 of 2", "conv4").types("q").sees("Field are not saved")
	u.types("n enter y").sees("2 of 2", "conv5")
	// A lesson that resumes on a stack asks too, and a no leaves the menu open.
	u.types("n esc L enter").sees("Replace it?").types("n").sees("Lessons").types("esc").sees("conv6")
}
