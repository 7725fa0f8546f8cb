// Package jsonobject decodes JSON objects key by key, with errors that name the
// key, its value and what it must be.
package jsonobject

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
)

// Object is a JSON object whose values are not yet decoded. It has no nulls.
type Object map[string]json.RawMessage

// bareFloats matches strings, so as to pass over them, and the words that
// Python's json module writes for what JSON lacks.
var bareFloats = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

// QuoteBareFloats turns NaN and Infinity into strings, which makes them valid JSON.
func QuoteBareFloats(text []byte) []byte {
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

// Parse refuses keys other than the known ones, unless there are none.
func Parse(text []byte, known ...string) (Object, error) {
	var o Object
	err := json.Unmarshal(text, &o)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("is not valid JSON at byte %d: %w", syntax.Offset, err)
	}
	if err != nil || o == nil {
		return nil, fmt.Errorf("%s must be a JSON object", words.Quote(string(bytes.TrimSpace(text))))
	}
	maps.DeleteFunc(o, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	return o, o.OnlyKeys(known)
}

// OnlyKeys refuses a key that is not known, and suggests the nearest.
func (o Object) OnlyKeys(known []string) error {
	for _, key := range o.Keys() {
		if len(known) > 0 && !slices.Contains(known, key) {
			return fmt.Errorf("unknown key %s; %s", words.Quote(key), words.Suggest(key, known))
		}
	}
	return nil
}

// Keys returns the keys in order.
func (o Object) Keys() []string { return slices.Sorted(maps.Keys(o)) }

// Get decodes a key's value, if there is one. kind says what it must be.
func (o Object) Get(key string, into any, kind string) error {
	if value, ok := o[key]; ok && json.Unmarshal(value, into) != nil {
		return fmt.Errorf("%s %s must be %s", key, words.Quote(string(value)), kind)
	}
	return nil
}

// Child returns the object under a key, or an empty one.
func (o Object) Child(key string) (Object, error) {
	if o[key] == nil {
		return Object{}, nil
	}
	child, err := Parse(o[key])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	return child, nil
}

// OneOrList decodes a number or a list of numbers.
func OneOrList[T any](o Object, key string, into *[]T, kind string) error {
	if value := o[key]; value != nil && value[0] != '[' {
		*into = make([]T, 1)
		return o.Get(key, &(*into)[0], kind)
	}
	return o.Get(key, into, kind)
}
