package casefile

import (
	"bytes"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
)

func TestAGradientIsWrittenAsItsOperatorWithGradAndUpstream(t *testing.T) {
	for _, o := range catalog.All() {
		forward := Encode(o.Example())
		c, err := catalog.Turned(o.Example(), "", limit.Limits{})
		if (err == nil) != (o.Gradient() != nil) || bytes.Contains(forward, []byte("grad")) {
			t.Errorf("%s: %v", forward, err)
		}
		if err != nil {
			continue
		}
		text := Encode(c)
		read, err := Decoder{}.Case(text)
		if err != nil || !bytes.Equal(Encode(read), text) || !bytes.Equal(Encode(catalog.Forward(read)), forward) ||
			!bytes.Contains(text, []byte(`"op":"`+o.Name+`","params":{"grad":`)) {
			t.Errorf("%s does not read back: %v", text, err)
		}
	}
}

func TestHalfAGradientIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"op":"pad","params":{"grad":"input"},"inputs":{"input":[1]}}`:                    "upstream is missing",
		`{"op":"pad","inputs":{"input":[1],"upstream":[1]}}`:                               "upstream needs grad",
		`{"op":"pad","params":{"grad":"input"},"inputs":{"upstream":[1]}}`:                 "input is missing",
		`{"op":"elemwise","params":{"grad":"a"},"inputs":{"upstream":[1]}}`:                "a is missing",
		`{"op":"softmax","params":{"grad":"input"},"inputs":{"input":[1],"upstream":[1]}}`: "softmax has no gradient",
	} {
		if _, err := (Decoder{}).Case([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
