package kernel

import "testing"

// AddISA makes up a set that falls back to the best real one, for the length of a test.
func AddISA(t *testing.T, name string) (isa, fallback *ISA) {
	before, available := sets, Available()
	t.Cleanup(func() { sets = before })
	fallback = available[len(available)-1]
	isa = &ISA{name, fallback, true}
	sets = append(sets[:len(sets):len(sets)], isa)
	return isa, fallback
}
