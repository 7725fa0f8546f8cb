package ui

import (
	"testing"

	"github.com/opexplorer/opexplorer/ui/internal/app"
)

func TestAStudentAloneGetsAnOrdinaryLessonWithOwnNumbers(t *testing.T) {
	var config app.Config
	sitting, err := openLesson(Options{Lesson: "../examples/homework/week1.txt", Student: "s003"}, &config)
	if err != nil || sitting != nil {
		t.Fatal(sitting, err)
	}
	if got := config.Lesson.Steps[0].Question.Answer(); got != "-5" {
		t.Errorf("the first answer is %s, and not that of s003's file", got)
	}
	incomplete := []Options{{Student: "s003"}, {Lesson: "menu", Answers: "a.txt"}, {Lesson: "1", Answers: "a.txt"}}
	for _, options := range incomplete {
		if _, err := openLesson(options, &config); err == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
}
