package app

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/teach/homework"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
)

// pupil drives homework at 80×24.
type pupil struct {
	*Homework
	t *testing.T
}

func sitHomework(t *testing.T, source, path string) pupil {
	t.Helper()
	l, err := lesson.Find(source, limit.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	assignment, err := homework.Assign(l, "s001")
	if err != nil {
		t.Fatal(err)
	}
	sitting, err := homework.Sit(assignment, path)
	if err != nil {
		t.Fatal(err)
	}
	h, err := NewHomework(t.Context(), Config{}, sitting)
	if err != nil {
		t.Fatal(err)
	}
	h.Snapshot(80, 24)
	return pupil{h, t}
}

func (p pupil) types(script string) pupil {
	for _, key := range presses(script) {
		p.Update(key)
	}
	return p
}

func (p pupil) sees(texts ...string) pupil {
	p.t.Helper()
	for _, text := range texts {
		if screen := p.frame().String(); !strings.Contains(screen, text) {
			p.t.Errorf("no %q on the screen:\n%s", text, screen)
		}
	}
	return p
}

const week1 = "../../../examples/homework/week1.txt"

func TestHomeworkGoesOnInASecondSitting(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s001.txt")
	p := sitHomework(t, week1, path).sees("Question 1 of 4", "0 of 4 answered")
	p.types("many enter").sees(`Not saved: "many" cannot be read`, "Question 1").types("esc 12 enter")
	p.sees("Saved 12 for question 1", "Question 2").types("enter 99 tab").sees("not saved", "Question 3")
	if p.types("q").command != nil || p.types("enter q").command == nil {
		t.Error("q must quit once the answer is saved, and not before")
	}
	p = sitHomework(t, week1, path).sees("2 answers from before", "Question 2")
	p.types("shift+tab").sees("Your answer: 12", "is saved").types("13 enter tab").sees("Your answer: 99")
	p.types("backspace enter").sees("Question 3 is open again").types("tab 8 enter")
	p.sees("Still open: questions 2 and 3", "hand in").types("down enter").sees("Question 3")
	if got := sitHomework(t, week1, path).sitting; got.Answer(1) != "13" || got.Answer(3) != "" || got.Answer(4) != "8" {
		t.Errorf("the file has %q, %q and %q", got.Answer(1), got.Answer(3), got.Answer(4))
	}
}

func TestAnAnswerThatCannotBeSavedStaysOpen(t *testing.T) {
	folder := t.TempDir()
	p := sitHomework(t, week1, filepath.Join(folder, "s001.txt")).types("12 enter")
	if err := os.RemoveAll(folder); err != nil {
		t.Fatal(err)
	}
	p.types("5x6 enter").sees("Not saved", "Question 2", "1 of 4 answered", "Your answer: 5x6")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	p.types("enter").sees("Saved 5x6", "2 of 4 answered")
}

func TestHomeworkFitsAndLooksTheSameAfterAnyAnswer(t *testing.T) {
	course, err := lesson.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	for _, l := range course {
		p := sitHomework(t, l.Name, filepath.Join(t.TempDir(), "s001.txt"))
		for _, q := range p.sitting.Questions {
			var screens []string
			for _, answer := range []string{"77777", q.Question.Answer()} {
				p.show(q.Place)
				p.types(answer + " enter shift+tab")
				for _, letter := range "aepo" { // In a lesson these show the answer, or lead to the explorer.
					p.Update(tea.KeyPressMsg{Code: letter, Mod: tea.ModCtrl})
				}
				before, after, _ := strings.Cut(p.frame().String(), "Your answer: "+answer)
				screens = append(screens, before+strings.TrimLeft(after, " "))
			}
			if screens[0] != screens[1] || strings.Contains(screens[0], "Not all fits") {
				t.Errorf("%s, question %d:\n%s\n%s", l.Name, q.Number, screens[0], screens[1])
			}
		}
		for at := range len(l.Steps) + 1 {
			p.show(at)
			screen := p.Snapshot(leastWidth, leastHeight).String()
			if p.number() > 0 && !strings.Contains(screen, "Your answer:") {
				t.Errorf("%s, step %d has no line to type on:\n%s", l.Name, at+1, screen)
			}
		}
	}
}
