package canvas

import (
	"fmt"
	"strconv"
)

// Color is a colour in sRGB. The zero value is the terminal's own.
type Color uint32

// RGB returns the colour 0xRRGGBB.
func RGB(hex uint32) Color { return Color(1<<24 | hex) }

// basic has the usual look of the 16 colours that a terminal's user chooses.
var basic = [16]uint32{
	0x000000, 0xcd3131, 0x0dbc79, 0xe5e510, 0x2472c8, 0xbc3fbc, 0x11a8cd, 0xe5e5e5,
	0x666666, 0xf14c4c, 0x23d18b, 0xf5f543, 0x3b8eea, 0xd670d6, 0x29b8db, 0xffffff,
}

// Basic returns one of the terminal's own 16 colours. The top byte of a Color
// is 1 for sRGB, and 16+n for basic colour n.
func Basic(n int) Color { return Color(uint32(16+n)<<24 | basic[n]) }

// RGBA implements [image/color.Color].
func (c Color) RGBA() (r, g, b, a uint32) {
	return uint32(c>>16&0xff) * 0x101, uint32(c>>8&0xff) * 0x101, uint32(c&0xff) * 0x101, 0xffff
}

// Style is how a character looks. The zero value is the terminal's default.
type Style struct {
	FG, BG                   Color
	Bold, Underline, Reverse bool
}

// decimal spells the low byte of c. A heat map has hundreds of styles, too many for fmt.
func decimal(c Color) string { return strconv.Itoa(int(c & 0xff)) }

// escape returns the code that selects s, whatever came before.
func (s Style) escape() string {
	code := "\x1b[0"
	if s.Bold {
		code += ";1"
	}
	if s.Underline {
		code += ";4"
	}
	if s.Reverse {
		code += ";7"
	}
	for i, c := range [...]Color{s.FG, s.BG} {
		if n := int(c>>24) - 16; n >= 0 {
			code += fmt.Sprintf(";%d", 30+10*i+n%8+n/8*60)
		} else if c != 0 {
			code += ";" + decimal(Color(38+10*i)) + ";2;" + decimal(c>>16) + ";" + decimal(c>>8) + ";" + decimal(c)
		}
	}
	return code + "m"
}
