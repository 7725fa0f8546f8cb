//go:build !purego

package rows

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	declare(kernel.NEON, 4, map[Kind]func(*Block){
		SumAlong: sumAlongNEON, SumDown: sumDownNEON, SquaresAlong: squaresAlongNEON, SquaresDown: squaresDownNEON,
		MaxAlong: maxAlongNEON, MaxDown: maxDownNEON, SumBytesDown: sumBytesDownNEON,
		AffineAlong: affineAlongNEON, AffineDown: affineDownNEON, Standardize: standardizeNEON, BlendTwo: blendTwoNEON,
	})
}
