package casefile

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func TestRandomCasesSurviveARoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, o := range catalog.All() {
		g, err := generate.New(o)
		if err != nil {
			t.Fatal(err)
		}
		for range catalogtest.Share(o, 60) {
			c, _ := g.Case(r)
			text := Encode(c)
			decoded, err := Decoder{}.Case(text)
			if err != nil || !bytes.Equal(Encode(decoded), text) {
				t.Fatalf("%v\n%.600s", err, text)
			}
		}
	}
}

func padCase(input string) string { return `{"op":"pad","inputs":{"input":` + input + `}}` }

func TestBadCasesSayWhy(t *testing.T) {
	for text, want := range map[string]string{
		`[1]`:                              "must be a JSON object",
		`{"op":"pad"`:                      "is not valid JSON",
		`{"op":"pad","parms":{}}`:          `unknown key "parms"; did you mean "params"?`,
		`{"version":2,"future":1}`:         "version 2 is not known",
		`{"op":"conv2"}`:                   `did you mean "conv2d"?`,
		`{"op":"pad","inputs":{"inpt":1}}`: `did you mean "input"?`,
		`{"op":"conv2d","params":{"stride":[0,1]}}`:            "stride 0 must be at least 1",
		padCase(`{"shape":[2],"data":[1]}`):                    "data has 1 value, but shape 2 needs 2",
		padCase(`{"dtype":"uint8","shape":[1],"data":[256]}`):  `data[0]: "256" does not fit uint8`,
		padCase(`{"dtype":"int32","shape":[1],"data":[1.5]}`):  `"1.5" does not fit int32`,
		padCase(`{"shape":[1],"data":[1e39]}`):                 `"1e39" does not fit float32`,
		padCase(`{"shape":[1],"data":[null]}`):                 `"null" is not a number`,
		padCase(`{"shape":[-1],"fill":"ones"}`):                "every axis needs at least 1",
		padCase(`{"shape":[99999,99999,99999],"fill":"ones"}`): "--max-elements",
		padCase(`{"shape":[1],"fill":"ones","data":[1]}`):      "exactly one",
		padCase(`{"file":"absent.npy"}`):                       "absent.npy",
	} {
		if _, err := (Decoder{}).Case([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestValuesAreExact(t *testing.T) {
	for given, want := range map[string]string{
		`{"dtype":"int64","shape":[1],"data":[9007199254740993]}`: `[9007199254740993]`,
		`{"shape":[4],"data":["nan",-Infinity,0.1,-0.0]}`:         `["nan","-inf",0.1,-0]`,
		`{"dtype":"bool","shape":[2],"data":[1,false]}`:           `[true,false]`,
	} {
		c, err := Decoder{}.Case([]byte(padCase(given)))
		if err != nil || !bytes.Contains(Encode(c), []byte(want)) {
			t.Errorf("%s: %v, want %s", given, err, want)
		}
	}
}

func TestABadLineDoesNotStopTheStream(t *testing.T) {
	good := padCase(`{"shape":[1],"fill":"ones"}`)
	entries := slices.Collect(Decoder{}.Read(strings.NewReader("\ufeff{\"op\r\n\r\n"+good+"\r\n"), "cases.jsonl"))
	if len(entries) != 2 || !strings.HasPrefix(entries[0].Err.Error(), "cases.jsonl:1: ") || entries[1].Err != nil {
		t.Errorf("got %+v", entries)
	}
}

// A case that is accepted must run without a panic, and survive being saved.
func FuzzCase(f *testing.F) {
	for _, o := range catalog.All() {
		f.Add(Encode(o.Example()))
	}
	f.Add([]byte(`{"op":"conv2d","params":{"padding":"1,2"},"inputs":{"input":"2x4x4","kernel":"blur","bias":[1,2]}}`))
	d := Decoder{Dir: f.TempDir(), Limits: limit.Limits{Elements: 1 << 12, Work: 1 << 16}}
	f.Fuzz(func(t *testing.T, text []byte) {
		if bytes.ContainsAny(text, `/\`) {
			t.Skip("it may name a file")
		}
		c, err := d.Case(text)
		if err != nil {
			return
		}
		_, fastErr := fast.Run(c.Op, fast.Options{}, c.Inputs...)
		if _, refErr := ref.Run(c.Op, c.Inputs...); (refErr == nil) != (fastErr == nil) {
			t.Errorf("ref: %v; fast: %v", refErr, fastErr)
		}
		if _, err := d.Case(Encode(c)); err != nil {
			t.Error(err)
		}
	})
}
