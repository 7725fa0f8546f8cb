package ui

import (
	"context"
	"errors"

	"github.com/opexplorer/opexplorer/internal/teach/homework"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
	"github.com/opexplorer/opexplorer/ui/internal/app"
)

// openLesson gives the config its lesson. For homework it opens the answers file instead.
func openLesson(options Options, config *app.Config) (*homework.Sitting, error) {
	switch hasLesson := options.Lesson != "" && options.Lesson != "menu"; {
	case !hasLesson && options.Student+options.Answers != "":
		return nil, errors.New("a student and an answers file need a lesson's name, number or file")
	case !hasLesson:
		return nil, nil
	}
	l, err := lesson.Find(options.Lesson, config.Limits)
	switch {
	case err != nil:
		return nil, err
	case options.Answers != "":
		assignment, err := homework.Assign(l, options.Student)
		if err != nil {
			return nil, err
		}
		return homework.Sit(assignment, options.Answers)
	case options.Student != "":
		l, err = l.For(options.Student)
	}
	config.Lesson = l
	return nil, err
}

// newModel returns the explorer, or for a sitting the screens of homework.
func newModel(ctx context.Context, config app.Config, sitting *homework.Sitting) (screens, error) {
	if sitting != nil {
		return app.NewHomework(ctx, config, sitting)
	}
	return app.New(ctx, config)
}
