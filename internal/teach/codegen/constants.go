package codegen

import (
	_ "embed"
	"fmt"
	"reflect"
	"strings"
)

// goConstants has a line for each enumeration of package ops: its type, and then its constants from zero.
// `go test -run Constants -update` rewrites it from that package's source.
//
//go:embed constants.txt
var goConstants string

// goConstant spells a value of an enumeration by its name or, if the list lacks that, by its number.
func goConstant(v reflect.Value) string {
	for line := range strings.Lines(goConstants) {
		if names := strings.Fields(line); names[0] == v.Type().Name() && int(v.Uint()) < len(names)-1 {
			return "ops." + names[1+v.Uint()]
		}
	}
	return fmt.Sprintf("%v(%d)", v.Type(), v.Uint())
}
