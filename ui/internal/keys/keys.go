// Package keys is the table that dispatches key presses, and from which the
// footer, the help and the palette are written.
package keys

import (
	"cmp"
	"slices"
	"strings"
)

// Binding is one action.
type Binding struct {
	// Keys are named as bubbletea names them.
	Keys  []string
	Label string // the keys as people read them
	Short string // for the footer; empty leaves the binding to the help
	Help  string
	// Names are for the palette: Keys[i] does Names[i % len(Names)].
	Names []string
	Do    func(key string)
}

// Action binds keys that all do the same. The first is the label.
func Action(short, help string, do func(), keys ...string) Binding {
	return Binding{keys, keys[0], short, help, []string{cmp.Or(help, short)}, func(string) { do() }}
}

// Pair binds a key that steps by −1 and a key that steps by +1. Its help names
// both, as "zoom out, in" does, or else what they step through.
func Pair(back, forth, short, help string, do func(step int)) Binding {
	return Binding{[]string{back, forth}, back + " " + forth, short, help, halves(help), func(key string) {
		if key == back {
			do(-1)
		} else {
			do(1)
		}
	}}
}

// Stepper binds a letter that steps a setting up, and its capital that steps it down.
func Stepper(letter, name string, do func(step int)) Binding {
	return Pair(letter, strings.ToUpper(letter), "", name+" up, down", func(step int) { do(-step) })
}

// Arrows binds the arrow keys and h, j, k and l.
func Arrows(short, help string, do func(dx, dy int)) Binding {
	names := []string{"left", "right", "up", "down", "h", "l", "k", "j"}
	return Binding{names, "←↑↓→", short, help + " (or hjkl)", directions(help), func(key string) {
		step := [4][2]int{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}[slices.Index(names, key)%4]
		do(step[0], step[1])
	}}
}

// Labelled returns b under another label.
func (b Binding) Labelled(label string) Binding {
	b.Label = label
	return b
}

// Table is every key that works now. The first binding of a key wins.
type Table []Binding

// Titled puts some bindings under a heading of the help, which is a binding without keys.
func Titled(title string, bindings ...Binding) Table {
	return append(Table{{Label: title}}, bindings...)
}

// Around steps through a ring of n places.
func Around[I ~int](place I, step, n int) I { return I((int(place) + step + n) % n) }

// Press runs a key's action, and reports whether it has one.
func (t Table) Press(key string) bool {
	for _, b := range t {
		if slices.Contains(b.Keys, key) {
			b.Do(key)
			return true
		}
	}
	return false
}
