package main

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"
)

// TestWordsMatchTheirComments disassembles every WORD that is generated.
func TestWordsMatchTheirComments(t *testing.T) {
	pattern := regexp.MustCompile(`WORD \$(\w+) // (.*)`)
	checked := 0
	for name := range packages {
		text := sources(name)["neon_arm64.s"]
		words := pattern.FindAllStringSubmatch(text, -1)
		checked += len(words)
		if len(words) != strings.Count(text, "WORD") {
			t.Errorf("%s: %d of %d WORDs have a comment", name, len(words), strings.Count(text, "WORD"))
		}
		for _, match := range words {
			word, err := strconv.ParseUint(match[1], 0, 32)
			if err != nil {
				t.Fatal(err)
			}
			if got, err := disassemble(uint32(word)); err != nil || got != match[2] {
				t.Fatalf("%s: %s is %q (error %v), not %q", name, match[1], got, err, match[2])
			}
		}
	}
	if checked == 0 {
		t.Error("found no WORD")
	}
}

// disassemble reads SDOT by element itself, because arm64asm ends with Armv8.0:
//
//	0 1 0 0 1 1 1 1 1 0 L m m m m m 1 1 1 0 H 0 n n n n n d d d d d
func disassemble(word uint32) (string, error) {
	if word&0xffc0f400 == 0x4f80e000 {
		lane := word>>11&1<<1 | word>>21&1
		return fmt.Sprintf("sdot v%d.4s, v%d.16b, v%d.4b[%d]", word&31, word>>5&31, word>>16&31, lane), nil
	}
	instruction, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, word))
	return arm64asm.GNUSyntax(instruction), err
}

func TestReservedRegistersAreLeftAlone(t *testing.T) {
	reserved := regexp.MustCompile(`.*\bR(18|27|28|29|30)\b.*`)
	for name := range packages {
		if line := reserved.FindString(sources(name)["neon_arm64.s"]); line != "" {
			t.Errorf("%s: %s", name, line)
		}
	}
}
