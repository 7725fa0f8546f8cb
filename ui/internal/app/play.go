package app

import (
	"fmt"
	"time"

	"github.com/opexplorer/opexplorer/ui/internal/keys"
)

// speeds lists the steps a second that play can take.
var speeds = []float64{0.5, 1, 2.5, 5, 10, 25}

const usualSpeed = 2 // an index of speeds

// pace is how play moves. Its zero value is forwards, at the usual speed.
type pace struct {
	faster   int // than usual, in places of speeds
	backward bool
}

func (p pace) speed() float64 { return speeds[usualSpeed+p.faster] }

func (m *Model) togglePlay() {
	m.playing = !m.playing
	m.playTurn++
	m.play(m.playTurn)
}

func (m *Model) play(turn int) {
	if !m.playing || turn != m.playTurn {
		return
	}
	step := 1
	if m.pace.backward {
		step = -1
	}
	if m.course.inLesson() {
		m.course.stage.display.Play(step)
	} else {
		m.tab.caseView.Play(step)
	}
	m.after(time.Duration(float64(time.Second)/m.pace.speed()), func() { m.play(turn) })
}

// playKeys start and steer play. Only while it runs are they all in the footer.
func (m *Model) playKeys() keys.Table {
	announce := func() {
		direction := "forwards"
		if m.pace.backward {
			direction = "backwards"
		}
		m.notice = notice{text: fmt.Sprintf("Play runs %s; steps a second: %g", direction, m.pace.speed())}
	}
	play, speed, reverse := "play", "", ""
	if m.playing {
		play, speed, reverse = "pause", "speed", "reverse"
	}
	return keys.Table{
		keys.Action(play, "play or pause", m.togglePlay, "space"),
		keys.Pair("(", ")", speed, "play slower, faster", func(step int) {
			m.pace.faster = min(max(m.pace.faster+step, -usualSpeed), len(speeds)-1-usualSpeed)
			announce()
		}),
		keys.Action(reverse, "reverse play", func() {
			m.pace.backward = !m.pace.backward
			announce()
		}, "'"),
	}
}
