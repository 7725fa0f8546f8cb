package main

import (
	"regexp"
	"strconv"
)

// encodings holds the bits of each form of instruction, which is its Arm
// syntax without register numbers, lanes and immediates.
var encodings = map[string]uint32{
	"fadd v.4s, v.4s, v.4s":     0x4e20d400,
	"fsub v.4s, v.4s, v.4s":     0x4ea0d400,
	"fmul v.4s, v.4s, v.4s":     0x6e20dc00,
	"fdiv v.4s, v.4s, v.4s":     0x6e20fc00,
	"fmax v.4s, v.4s, v.4s":     0x4e20f400, // keeps a NaN, as does fmin
	"fmin v.4s, v.4s, v.4s":     0x4ea0f400,
	"fmla v.4s, v.4s, v.4s":     0x4e20cc00,
	"fmls v.4s, v.4s, v.4s":     0x4ea0cc00,
	"fmla v.4s, v.4s, v.s[]":    0x4f801000,
	"fcmeq v.4s, v.4s, v.4s":    0x4e20e400,
	"fcmgt v.4s, v.4s, v.4s":    0x6ea0e400,
	"fneg v.4s, v.4s":           0x6ea0f800,
	"fabs v.4s, v.4s":           0x4ea0f800,
	"smlal v.4s, v.4h, v.h[]":   0x0f402000,
	"smlal2 v.4s, v.8h, v.h[]":  0x4f402000,
	"smlal v.4s, v.4h, v.4h":    0x0e608000,
	"smlal2 v.4s, v.8h, v.8h":   0x4e608000,
	"umull v.2d, v.2s, v.2s":    0x2ea0c000,
	"umull2 v.2d, v.4s, v.4s":   0x6ea0c000,
	"addhn v.2s, v.2d, v.2d":    0x0ea04000,
	"addhn2 v.4s, v.2d, v.2d":   0x4ea04000,
	"mul v.4s, v.4s, v.4s":      0x4ea09c00,
	"mla v.4s, v.4s, v.4s":      0x4ea09400,
	"sdot v.4s, v.16b, v.4b[]":  0x4f80e000,
	"neg v.4s, v.4s":            0x6ea0b800,
	"cmgt v.4s, v.4s, v.4s":     0x4ea03400,
	"sshl v.4s, v.4s, v.4s":     0x4ea04400,
	"smax v.4s, v.4s, v.4s":     0x4ea06400,
	"smin v.4s, v.4s, v.4s":     0x4ea06c00,
	"srshl v.4s, v.4s, v.4s":    0x4ea05400,
	"sqdmulh v.4s, v.4s, v.4s":  0x4ea0b400,
	"sqrdmulh v.4s, v.4s, v.4s": 0x6ea0b400,
	"smax v.8b, v.8b, v.8b":     0x0e206400,
	"smax v.16b, v.16b, v.16b":  0x4e206400,
	"umax v.16b, v.16b, v.16b":  0x6e206400,
	"smin v.8b, v.8b, v.8b":     0x0e206c00,
	"sqadd v.8h, v.8h, v.8h":    0x4e600c00,
	"sqxtn v.4h, v.4s":          0x0e614800,
	"sqxtn2 v.8h, v.4s":         0x4e614800,
	"sqxtn v.8b, v.8h":          0x0e214800,
	"sqxtun v.8b, v.8h":         0x2e212800,
	"sqxtun2 v.16b, v.8h":       0x6e212800,
	"fcvtzs v.4s, v.4s":         0x4ea1b800,
	"scvtf v.4s, v.4s":          0x4e21d800,
	"fcvtns v.4s, v.4s":         0x4e21a800, // ties to even, and saturates
}

var (
	registerPattern = regexp.MustCompile(`\bv(\d+)`)
	lanePattern     = regexp.MustCompile(`([sh]|4b)\[(\d)\]`)
)

// encode returns the word of an instruction in Arm's syntax.
func encode(instruction string) uint32 {
	form := lanePattern.ReplaceAllString(registerPattern.ReplaceAllString(instruction, "v"), "$1[]")
	word, ok := encodings[form]
	if !ok {
		panic("no encoding for " + instruction)
	}
	for i, register := range registerPattern.FindAllStringSubmatch(instruction, -1) {
		word |= number(register[1]) << [...]int{0, 5, 16}[i]
	}
	if lane := lanePattern.FindStringSubmatch(instruction); lane != nil {
		index := number(lane[2]) // of a halfword, in bits 11, 21 and 20
		if lane[1] != "h" {
			index *= 2
		}
		word |= index>>2<<11 | index&3<<20
	}
	return word
}

func number(digits string) uint32 {
	n, err := strconv.ParseUint(digits, 10, 5)
	if err != nil {
		panic(err)
	}
	return uint32(n)
}
