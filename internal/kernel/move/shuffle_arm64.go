//go:build !purego

package move

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() { declareShuffler(kernel.NEON, shuffle1NEON, shuffle2NEON, shuffle3NEON, shuffle4NEON) }
