package app

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestPromptEditsByWords(t *testing.T) {
	u := sit(t, Config{}).types("/ one space two space three")
	u.types("ctrl+w").sees("= one two\n").types("alt+left X").sees("= one Xtwo")
	u.types("home").pastes("é名").sees("= é名one")
	u.types("esc w backspace a").sees("save as = a\n").types("esc w left X").sees("conv2d.jsoXn")
}

func TestTabCompletesPaths(t *testing.T) {
	home := t.TempDir()
	t.Chdir(home)
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	names := []string{"my data/größe.csv", "my data/grün.csv", "my data/.hidden", "[x].csv"}
	for i := range 60 {
		names = append(names, fmt.Sprintf("many/layer%02d.npy", i))
	}
	for _, name := range names {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte("1,2,3\n4,5,6\n7,8,9\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for script, want := range map[string]string{
		"/ my tab": "my data/", "/ my tab tab": "my data/gr", "/ my tab tab tab": "my data/größe.csv",
		"/ my tab tab tab tab": "my data/grün.csv", "/ my tab tab ü tab": "my data/grün.csv",
		"/ my tab . tab": "my data/.hidden", "/ [ tab": "[x].csv", "/ none/x tab": "none/x",
		"/ ~ tab": "~/", "/ ~/ma tab": "~/many/", "/ ../ ctrl+w ./my tab": "./my data/",
		"w my tab": "my data/", "8 w my tab": "my data/", ": w my tab": "my data/", "e my tab": "my",
	} {
		if got := sit(t, Config{}).types(script).prompt.Value(); got != want {
			t.Errorf("%q gives %q, want %q", script, got, want)
		}
	}
	u := sit(t, Config{}).types("/ many/ tab").sees("layer00.npy  layer01.npy", "60 names in all", "tab complete")
	u.types("esc / ~/my tab tab").sees("größe.csv  grün.csv").types("tab enter").sees("size 3x3")
}
