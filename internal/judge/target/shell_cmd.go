package target

import (
	"errors"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// The rules of Windows's cmd are built on every system, so that any can test them.

// cmdProgram finds a command line's first word.
var cmdProgram = regexp.MustCompile(`^[\s@(]*(?:"([^"]*)"|([^\s&|<>()]+))`)

// cmdBuiltins are the commands likely to start a line that are no programs.
var cmdBuiltins = strings.Fields(
	"call cd chdir copy del dir echo exit for if md mkdir path pushd set setlocal start type")

// cmdNotFound reports whether cmd ended because it could not find a program. Its
// status is 9009 in a batch file, but under /c it is 1, as for any failure. Its
// message is in the user's language, so the first program is also looked up.
func cmdNotFound(status int, command, stderr string) bool {
	if status != 1 {
		return status == 9009
	}
	if strings.Contains(stderr, "is not recognized as an internal or external command") {
		return true
	}
	match := cmdProgram.FindStringSubmatch(command)
	if match == nil {
		return false
	}
	program := match[1] + match[2]
	if slices.Contains(cmdBuiltins, strings.ToLower(program)) || strings.ContainsAny(program, "%^") {
		return false
	}
	_, err := exec.LookPath(program)
	return err != nil && !errors.Is(err, exec.ErrDot) // cmd does look in the current folder.
}

// cmdQuote returns text as one argument of a program that cmd starts. Two parsers
// read it. The program's takes \" for a quote, and halves the backslashes before
// one. But cmd ends its quotes at every ", outside them obeys & | < > unless ^
// escapes them, and expands %NAME% even inside.
func cmdQuote(text string) string {
	if isPlainWord(strings.ReplaceAll(text, `\`, "/")) {
		return text
	}
	var word strings.Builder
	word.WriteByte('"')
	quoted, backslashes := true, "" // as cmd sees it; those just written
	for _, r := range text {
		switch {
		case r == '"':
			word.WriteString(backslashes + `\"`)
			quoted = !quoted
		case r == '%' && quoted:
			word.WriteString(backslashes + `"^%"`)
		case !quoted && strings.ContainsRune("&|<>()^%", r):
			word.WriteString("^" + string(r))
		default:
			word.WriteRune(r)
		}
		if r == '\\' {
			backslashes += `\`
		} else {
			backslashes = ""
		}
	}
	word.WriteString(backslashes)
	if !quoted {
		word.WriteByte('^') // Otherwise cmd would take the rest of the line as quoted.
	}
	return word.String() + `"`
}
