// Package keys is the table that dispatches key presses, and from which the
// footer and the help are written.
package keys

import "slices"

// Binding is one action.
type Binding struct {
	// Keys are named as bubbletea names them. A binding without any only documents.
	Keys  []string
	Label string // the keys as people read them
	Short string // for the footer; empty leaves the binding to the help
	Help  string
	Do    func(key string)
}

// Action binds keys that all do the same. The first is the label.
func Action(short, help string, do func(), keys ...string) Binding {
	return Binding{keys, keys[0], short, help, func(string) { do() }}
}

// Pair binds a key that steps by −1 and a key that steps by +1.
func Pair(back, forth, short, help string, do func(step int)) Binding {
	return Binding{[]string{back, forth}, back + " " + forth, short, help, func(key string) {
		if key == back {
			do(-1)
		} else {
			do(1)
		}
	}}
}

// Arrows binds the arrow keys and h, j, k and l.
func Arrows(short, help string, do func(dx, dy int)) Binding {
	names := []string{"left", "right", "up", "down", "h", "l", "k", "j"}
	return Binding{names, "←↑↓→", short, help + " (or hjkl)", func(key string) {
		step := [4][2]int{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}[slices.Index(names, key)%4]
		do(step[0], step[1])
	}}
}

// Labelled returns b under another label.
func (b Binding) Labelled(label string) Binding {
	b.Label = label
	return b
}

// Group is bindings under one heading of the help.
type Group struct {
	Title    string
	Bindings []Binding
}

// Table is every key that works now. The first binding of a key wins.
type Table []Group

// Press runs a key's action, if it has one.
func (t Table) Press(key string) {
	for _, group := range t {
		for _, b := range group.Bindings {
			if slices.Contains(b.Keys, key) {
				b.Do(key)
				return
			}
		}
	}
}
