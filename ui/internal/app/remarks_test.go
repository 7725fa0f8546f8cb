package app

import (
	"os"
	"testing"
)

func TestRemarksOnATableReachTheStatusLine(t *testing.T) {
	t.Chdir(t.TempDir())
	const table = "a,b,c\n5,6,7\n7,9,1\n3,1,2\n"
	for name, text := range map[string]string{"x.csv": table, "c.json": `{"op":"pad","inputs":{"input":"x.csv"}}`} {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	sit(t, Config{}).types("/ x.csv enter").sees("size 3x3", "x.csv: left out the header")
	sit(t, Config{}).types("/ c.json enter").sees("[Pad]", "input: x.csv: left out the header")
	sit(t, Config{}).types("/ 4,5 enter").sees("size 4x5", "is read as the shape")
	sit(t, Config{}).pastes(table).sees("size 3x3", "left out the header")
	sit(t, Config{}).pastes("total\n100\n").sees("100·1", "left out the header")
}
