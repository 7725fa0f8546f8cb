package target

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/jsonobject"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/internal/judge/verify"
	"github.com/opexplorer/opexplorer/ops"
)

// decode reads one answer. Only its dtype, shape and data reach the tensor
// decoder, so it can name no file.
func decode(line []byte, want ops.Spec) (ops.AnyTensor, error) {
	rubbish := func(problem any) error {
		return &verify.Fault{
			Kind: verify.Rubbish, Message: fmt.Sprintf("the target printed %s: %v", words.Quote(string(line)), problem),
		}
	}
	var answer map[string]json.RawMessage
	if json.Unmarshal(jsonobject.QuoteBareFloats(line), &answer) != nil {
		return nil, rubbish("an answer must be a JSON object on one line, and logs belong on standard error")
	}
	has := func(key string) bool { return answer[key] != nil && string(answer[key]) != "null" }
	switch {
	case has("error"):
		return nil, errors.New(reason(answer["error"]))
	case has("unsupported") && string(answer["unsupported"]) != "false":
		return nil, fmt.Errorf("%w: %s", verify.ErrUnsupported, reason(answer["unsupported"]))
	case !has("shape") || !bytes.HasPrefix(answer["data"], []byte("[")):
		return nil, rubbish(`an answer needs "shape" and a list of "data", or "unsupported", or "error"`)
	case !has("dtype"):
		answer["dtype"] = fmt.Appendf(nil, "%q", want.DType)
	}
	text := fmt.Appendf(nil, `{"dtype":%s,"shape":%s,"data":%s}`, answer["dtype"], answer["shape"], answer["data"])
	got, err := tensorio.Decoder{}.Tensor(text, tensorio.Hint{})
	if err != nil {
		return nil, rubbish(err)
	}
	return got, nil
}

func reason(value json.RawMessage) string {
	text := string(value)
	_ = json.Unmarshal(value, &text) // What is not a string is shown as it came.
	return fmt.Sprintf("%.500s", text)
}
