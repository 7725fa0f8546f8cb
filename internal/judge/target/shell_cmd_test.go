package target

import (
	"os"
	"testing"
)

func TestCmdQuote(t *testing.T) {
	for text, want := range map[string]string{
		``:                   `""`,
		`failures\a.json`:    `failures\a.json`,
		`make&&run`:          `"make&&run"`,
		`a|b`:                `"a|b"`,
		`a<b>c^d`:            `"a<b>c^d"`,
		`C:\my dir\`:         `"C:\my dir\\"`,
		`"R&D\k.exe" | more`: `"\"R^&D\k.exe\" | more"`,
		`a\"b&c`:             `"a\\\"b^&c^"`,
		`%TEMP%\k`:           `""^%"TEMP"^%"\k"`,
	} {
		if got := cmdQuote(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

func TestCmdNotFound(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	const english = "'absent' is not recognized as an internal or external command,"
	for _, c := range []struct {
		status          int
		command, stderr string
		want            bool
	}{
		{9009, "run.bat", "", true},
		{1, "absent-kernel --fast", "Der Befehl ist entweder falsch geschrieben oder", true},
		{1, `"no such\kernel.exe" 1`, "", true},
		{1, "cd build && absent", english, true},
		{1, "CD build && kernel", "assertion failed", false},
		{1, `"` + self + `" --fast`, "assertion failed", false},
		{1, `%KERNEL% --fast`, "", false},
		{3, "absent-kernel", "", false},
	} {
		if got := cmdNotFound(c.status, c.command, c.stderr); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
