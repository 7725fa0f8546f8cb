package ops

// Cast converts numbers to another type, whatever scale they have. A float becomes an integer by
// truncation, and a narrower integer keeps the low bits. Any value but 0 is true.
// The integer is unspecified if the float is NaN or out of its range.
type Cast struct {
	To DType
	// Half rounds a float output to the nearest float16.
	Half bool
}

// Name returns "cast".
func (*Cast) Name() string { return "cast" }

func (*Cast) inputNames() []string { return []string{"input"} }

// Output implements [Operator].
func (op *Cast) Output(inputs ...Spec) (Spec, error) {
	return unaryOutput(op, inputs, func(c *checker, x Spec) Spec {
		c.enum("to", uint8(op.To), dtypeNames)
		if op.Half && !op.To.IsFloat() {
			c.fail("half", "is only for a float type, and to is %v", op.To)
		}
		return Spec{DType: op.To, Shape: x.Shape}
	})
}
