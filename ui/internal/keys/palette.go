package keys

import (
	"slices"
	"strings"
)

// Named returns b with other names for what its keys do.
func (b Binding) Named(names ...string) Binding {
	b.Names = names
	return b
}

// halves names the two keys of a pair from its help. A comma parts the two words
// that differ, as in "first, last cell"; without one, the keys go to the
// previous and the next of what the help names.
func halves(help string) []string {
	if help == "" {
		return nil
	}
	before, after, found := strings.Cut(help, ", ")
	if !found {
		return []string{"previous " + help, "next " + help}
	}
	start := before[:strings.LastIndex(before, " ")+1]
	_, end, _ := strings.Cut(after, " ")
	return []string{strings.TrimSpace(before + " " + end), start + after}
}

// directions names the four arrows.
func directions(help string) []string {
	if help == "" {
		return nil
	}
	return []string{help + ": left", help + ": right", help + ": up", help + ": down"}
}

// Command is one thing that a table can do.
type Command struct {
	Name, Key string
	Do        func()
}

// Commands lists what the table does, each under the first of its keys that no
// earlier binding takes. One that is left without any does not work now.
func (t Table) Commands() (commands []Command) {
	var taken []string
	for _, b := range t {
		for i, name := range b.Names {
			key := ""
			for k := i; k < len(b.Keys) && key == ""; k += len(b.Names) {
				if !slices.Contains(taken, b.Keys[k]) {
					key = b.Keys[k]
				}
			}
			if name != "" && key != "" {
				commands = append(commands, Command{name, key, func() { b.Do(key) }})
			}
		}
		taken = append(taken, b.Keys...)
	}
	return commands
}
