package broadcast

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Kind is a pattern of repetition that frameworks give a loop of its own.
type Kind uint8

// The kinds, each with its collapsed (lengths):(strides). The first match wins.
const (
	General Kind = iota // anything else
	Scalar              // every axis has length 1 or stride 0
	Vector              // (x):(1)
	Channel             // (x,y,z):(0,1,0), or without x
	Row                 // (x,y):(0,1)
	Packed4             // (x,y,4):(4,0,1), perhaps after an axis of stride 0
	Packed8             // (x,y,8):(8,0,1), likewise
	Plane               // (x,y,z):(z,0,1)
)

func (k Kind) String() string {
	return [...]string{"general", "scalar", "vector", "channel", "row", "packed by 4", "packed by 8", "plane"}[k]
}

// Class is an operand's Kind with the lengths that the kind's pattern names.
// A length that the pattern lacks is 1, and a packed operand's Z is its lanes.
type Class struct {
	Kind    Kind
	X, Y, Z int

	layout Layout // of a General operand
}

// Classify names the pattern of a collapsed layout.
func Classify(collapsed Layout) Class {
	n, strides := collapsed.Lengths, collapsed.Strides
	is := func(want ...int) bool { return slices.Equal(strides, want) }
	switch {
	case collapsed.isScalar():
		return Class{Kind: Scalar, X: 1, Y: 1, Z: 1}
	case is(1):
		return Class{Kind: Vector, X: n[0], Y: 1, Z: 1}
	case is(0, 1, 0):
		return Class{Kind: Channel, X: n[0], Y: n[1], Z: n[2]}
	case is(1, 0):
		return Class{Kind: Channel, X: 1, Y: n[0], Z: n[1]}
	case is(0, 1):
		return Class{Kind: Row, X: n[0], Y: n[1], Z: 1}
	}
	last := len(n) - 1
	z := n[last]
	if kind, ok := packedKinds[z]; ok && (is(z, 0, 1) || is(0, z, 0, 1)) {
		return Class{Kind: kind, X: n[last-2], Y: n[last-1], Z: z}
	}
	if is(z, 0, 1) {
		return Class{Kind: Plane, X: n[0], Y: n[1], Z: z}
	}
	return general(collapsed)
}

var packedKinds = map[int]Kind{4: Packed4, 8: Packed8}

func general(l Layout) Class { return Class{Kind: General, X: 1, Y: 1, Z: 1, layout: l} }

// classifyImage names the pattern of an operand in Image2DPack4, a texture of
// four elements a pixel whose first rowAxes axes number the rows. No axes may
// have been fused across that boundary.
//
// Such an operand is never Scalar or packed. If one axis numbers the rows and
// they are all the same, (·,p,z,4):(·,4,0,1) and (·,z,4):(·,0,1) are a Channel
// with x = y = 1. That class counts pixels, so its Formula does not give offsets.
func classifyImage(collapsed Layout, rowAxes int) Class {
	n, strides := collapsed.Lengths, collapsed.Strides
	if last := len(n) - 1; rowAxes == 1 && n[last] == 4 && (n[0] == 1 || strides[0] == 0) &&
		(slices.Equal(strides[1:], []int{4, 0, 1}) || slices.Equal(strides[1:], []int{0, 1})) {
		return Class{Kind: Channel, X: 1, Y: 1, Z: n[last-1]}
	}
	c := Classify(collapsed)
	if c.Kind == Scalar || c.Kind == Packed4 || c.Kind == Packed8 {
		return general(collapsed)
	}
	return c
}

func (l Layout) isScalar() bool {
	for axis, length := range l.Lengths {
		if length != 1 && l.Strides[axis] != 0 {
			return false
		}
	}
	return true
}

// String returns the class as in "channel x=2 y=3 z=20".
func (c Class) String() string {
	switch c.Kind {
	case Vector:
		return fmt.Sprintf("%v x=%d", c.Kind, c.X)
	case Row, Packed4, Packed8:
		return fmt.Sprintf("%v x=%d y=%d", c.Kind, c.X, c.Y)
	case Channel, Plane:
		return fmt.Sprintf("%v x=%d y=%d z=%d", c.Kind, c.X, c.Y, c.Z)
	}
	return c.Kind.String()
}

// Formula returns the operand's offset for the output's flat index i, as in
// "i/20 mod 3". Division rounds down; /, mod and · bind alike, from the left.
func (c Class) Formula() string {
	switch c.Kind {
	case Scalar:
		return "0"
	case Vector:
		return "i"
	case Channel:
		return fmt.Sprintf("i/%d mod %d", c.Z, c.Y)
	case Row:
		return fmt.Sprintf("i mod %d", c.Y)
	case Packed4, Packed8:
		return fmt.Sprintf("(i/%d mod %d)·%d + i mod %[3]d", c.Y*c.Z, c.X, c.Z)
	case Plane:
		return fmt.Sprintf("(i/%d)·%d + i mod %[2]d", c.Y*c.Z, c.Z)
	}
	return c.layout.formula()
}

// formula writes Σ (i/inner mod length)·stride over the axes that move.
func (l Layout) formula() string {
	var terms []string
	inner := 1
	for axis, length := range slices.Backward(l.Lengths) {
		term := "i"
		if inner > 1 {
			term += fmt.Sprintf("/%d", inner)
		}
		if axis > 0 {
			term += fmt.Sprintf(" mod %d", length)
		}
		inner *= length
		if stride := l.Strides[axis]; stride == 1 {
			terms = append(terms, term)
		} else if stride != 0 {
			terms = append(terms, fmt.Sprintf("(%s)·%d", term, stride))
		}
	}
	slices.Reverse(terms)
	return cmp.Or(strings.Join(terms, " + "), "0")
}
