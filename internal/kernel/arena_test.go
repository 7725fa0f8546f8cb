package kernel_test

import (
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel"
)

func TestArenaOverlapsOnlyWhatIsShared(t *testing.T) {
	var arena kernel.Arena
	var before, long, short, after []byte
	var words []int32
	kernel.Reserve(&arena, &before, 1)
	arena.Share(
		func() { kernel.Reserve(&arena, &long, 100) },
		func() { kernel.Reserve(&arena, &short, 10) },
	)
	kernel.Reserve(&arena, &after, 64)
	kernel.Reserve(&arena, &words, 17)
	memory := arena.Allocate()
	if len(memory) != 6*kernel.CacheLine || len(long) != 100 || len(words) != 17 {
		t.Fatalf("%d bytes in all, with slices of %d and %d", len(memory), len(long), len(words))
	}
	for i, part := range [][]byte{before, long, short, after} {
		if line := []int{0, 1, 1, 3}[i]; &part[0] != &memory[line*kernel.CacheLine] {
			t.Errorf("slice %d does not start on line %d", i, line)
		}
	}
}
