package casefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/opexplorer/opexplorer/internal/words"
)

// object is a JSON object whose values are not yet decoded. It has no nulls.
type object map[string]json.RawMessage

// bareFloats matches strings, so as to pass over them, and the words that
// Python's json module writes for what JSON lacks.
var bareFloats = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

func quoteBareFloats(text []byte) []byte {
	if !bytes.Contains(text, []byte("NaN")) && !bytes.Contains(text, []byte("Infinity")) {
		return text
	}
	return bareFloats.ReplaceAllFunc(text, func(match []byte) []byte {
		if match[0] == '"' {
			return match
		}
		return fmt.Appendf(nil, "%q", match)
	})
}

// parseObject refuses keys other than the known ones, unless there are none.
func parseObject(text []byte, known ...string) (object, error) {
	var o object
	err := json.Unmarshal(text, &o)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("is not valid JSON at byte %d: %w", syntax.Offset, err)
	}
	if err != nil || o == nil {
		return nil, fmt.Errorf("%s must be a JSON object", words.Quote(string(bytes.TrimSpace(text))))
	}
	maps.DeleteFunc(o, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	return o, o.onlyKeys(known)
}

func (o object) onlyKeys(known []string) error {
	for _, key := range o.keys() {
		if len(known) > 0 && !slices.Contains(known, key) {
			return fmt.Errorf("unknown key %s; %s", words.Quote(key), words.Suggest(key, known))
		}
	}
	return nil
}

func (o object) keys() []string { return slices.Sorted(maps.Keys(o)) }

// get decodes a key's value, if there is one. kind says what it must be.
func (o object) get(key string, into any, kind string) error {
	if value, ok := o[key]; ok && json.Unmarshal(value, into) != nil {
		return fmt.Errorf("%s %s must be %s", key, words.Quote(string(value)), kind)
	}
	return nil
}

// child returns the object under a key, or an empty one.
func (o object) child(key string) (object, error) {
	if o[key] == nil {
		return object{}, nil
	}
	child, err := parseObject(o[key])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	return child, nil
}

// oneOrList decodes a number or a list of numbers.
func oneOrList[T any](o object, key string, into *[]T, kind string) error {
	if value := o[key]; value != nil && value[0] != '[' {
		*into = make([]T, 1)
		return o.get(key, &(*into)[0], kind)
	}
	return o.get(key, into, kind)
}
