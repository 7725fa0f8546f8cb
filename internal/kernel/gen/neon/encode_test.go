package main

import (
	"encoding/binary"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"
)

// TestWordsMatchTheirComments disassembles every WORD that is generated.
func TestWordsMatchTheirComments(t *testing.T) {
	pattern := regexp.MustCompile(`WORD \$(\w+) // (.*)`)
	for name := range packages {
		text := sources(name)["neon_arm64.s"]
		words := pattern.FindAllStringSubmatch(text, -1)
		if len(words) == 0 || len(words) != strings.Count(text, "WORD") {
			t.Errorf("%s: %d of %d WORDs have a comment", name, len(words), strings.Count(text, "WORD"))
		}
		for _, match := range words {
			word, err := strconv.ParseUint(match[1], 0, 32)
			if err != nil {
				t.Fatal(err)
			}
			instruction, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, uint32(word)))
			if got := arm64asm.GNUSyntax(instruction); err != nil || got != match[2] {
				t.Fatalf("%s: %s is %q (error %v), not %q", name, match[1], got, err, match[2])
			}
		}
	}
}

func TestReservedRegistersAreLeftAlone(t *testing.T) {
	reserved := regexp.MustCompile(`.*\bR(18|27|28|29|30)\b.*`)
	for name := range packages {
		if line := reserved.FindString(sources(name)["neon_arm64.s"]); line != "" {
			t.Errorf("%s: %s", name, line)
		}
	}
}
