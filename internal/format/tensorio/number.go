package tensorio

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

// number is one value of a text.
type number struct {
	value float64
	// long is the value itself, if it is written as an integer of 2⁵³ or more, where float64 has gaps.
	long *big.Int
}

// parseNumber reads one value, whose decimal mark is a point.
func parseNumber(text string) (number, error) {
	text = strings.Trim(text, `"' `)
	v, err := strconv.ParseFloat(text, 64)
	switch {
	case err == nil && !strings.ContainsAny(text, "xX_"):
		return number{v, longInteger(text, v)}, nil
	case strings.EqualFold(text, "true"):
		return number{value: 1}, nil
	case strings.EqualFold(text, "false"):
		return number{}, nil
	case text == "":
		return number{}, errors.New("a cell is empty; every cell needs a number, or nan")
	case text == "..." || text == "…" || text == "⋮":
		return number{}, errors.New(`"..." stands for values that the print left out; save the whole array with numpy.save`)
	case errors.Is(err, strconv.ErrRange):
		return number{}, fmt.Errorf("%s does not fit float64", words.Quote(text))
	}
	return number{}, fmt.Errorf("%s is not a number", words.Quote(text))
}

// longInteger returns number.long for a text that rounds to v.
func longInteger(text string, v float64) *big.Int {
	whole, fraction, _ := strings.Cut(text, ".")
	if math.Abs(v) < 1<<53 || strings.Trim(fraction, "0") != "" {
		return nil
	}
	long, _ := new(big.Int).SetString(whole, 10) // An exponent gives nil.
	return long
}

// asInt64 returns the value, if int64 holds it exactly.
func (n number) asInt64() (int64, bool) {
	if n.long != nil {
		return n.long.Int64(), n.long.IsInt64()
	}
	return int64(n.value), ops.Int64.Holds(n.value)
}

// array is the numbers of a text, in row-major order.
type array struct {
	shape ops.Shape
	data  []number
}

// tensor returns float64s, or int64s if the array has a long integer and int64 holds all its values.
func (a array) tensor(r *remarks) ops.AnyTensor {
	hasLong, allWhole := false, true
	for _, n := range a.data {
		_, whole := n.asInt64()
		hasLong, allWhole = hasLong || n.long != nil, allWhole && whole
	}
	if hasLong && allWhole {
		t := &ops.Tensor[int64]{Shape: a.shape, Data: make([]int64, len(a.data))}
		for i, n := range a.data {
			t.Data[i], _ = n.asInt64()
		}
		return t
	}
	t := &ops.Tensor[float64]{Shape: a.shape, Data: make([]float64, len(a.data))}
	var first *big.Int
	for i, n := range a.data {
		t.Data[i], first = n.value, cmp.Or(first, n.long)
		if n.value == math.MinInt64 && n.long != nil && !n.long.IsInt64() { // It must not round into int64's range.
			t.Data[i] = math.Nextafter(n.value, math.Inf(-1))
		}
	}
	if first != nil {
		r.doubt("read %s as a float, which may round it, since not all the values fit int64", words.Quote(first.String()))
	}
	return t
}
