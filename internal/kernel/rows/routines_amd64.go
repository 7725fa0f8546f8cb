//go:build !purego

package rows

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	declare(kernel.AVX2, 8, map[Kind]func(*Block){
		SumAlong: sumAlongAVX2, SumDown: sumDownAVX2, SquaresAlong: squaresAlongAVX2, SquaresDown: squaresDownAVX2,
		MaxAlong: maxAlongAVX2, MaxDown: maxDownAVX2, ArgMaxAlong: argMaxAlongAVX2, ArgMaxDown: argMaxDownAVX2,
		SumBytesAlong: sumBytesAlongAVX2, SumBytesDown: sumBytesDownAVX2,
		MaxBytesAlong: maxBytesAlongAVX2, MaxBytesDown: maxBytesDownAVX2, ArgMaxBytesAlong: argMaxBytesAlongAVX2,
		AffineAlong: affineAlongAVX2, AffineDown: affineDownAVX2, Standardize: standardizeAVX2,
		UsualResponse: usualResponseAVX2, Blend: blendAVX2, BlendTwo: blendTwoAVX2, Gather: gatherAVX2,
		BilinearInt8: bilinearInt8AVX2, BilinearUint8: bilinearUint8AVX2,
	})
	declare(kernel.AVX512, 16, map[Kind]func(*Block){
		SumAlong: sumAlongAVX512, SumDown: sumDownAVX512, SquaresAlong: squaresAlongAVX512, SquaresDown: squaresDownAVX512,
		MaxAlong: maxAlongAVX512, MaxDown: maxDownAVX512,
		SumBytesAlong: sumBytesAlongAVX512, SumBytesDown: sumBytesDownAVX512,
		MaxBytesAlong: maxBytesAlongAVX512, MaxBytesDown: maxBytesDownAVX512,
		AffineAlong: affineAlongAVX512, AffineDown: affineDownAVX512, Standardize: standardizeAVX512,
		UsualResponse: usualResponseAVX512, Blend: blendAVX512, BlendTwo: blendTwoAVX512, Gather: gatherAVX512,
		BilinearInt8: bilinearInt8AVX512, BilinearUint8: bilinearUint8AVX512,
	})
}
