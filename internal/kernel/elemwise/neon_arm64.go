//go:build !purego

package elemwise

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	declareFloat32(kernel.NEON, 8, map[ops.ElemwiseMode]func(*tile){
		ops.Add: addNEON, ops.Sub: subNEON, ops.Mul: mulNEON, ops.Div: divNEON, ops.Min: minNEON, ops.Max: maxNEON,
		ops.PReLU: preluNEON, ops.FMA3: fma3NEON, ops.FMA4: fma4NEON, ops.Clip: clipNEON, ops.Where: whereNEON,
		ops.Neg: negNEON, ops.Abs: absNEON, ops.ReLU: reluNEON, ops.ReLU6: relu6NEON,
		ops.Sigmoid: sigmoidNEON, ops.Tanh: tanhNEON, ops.Exp: expNEON, ops.HSwish: hswishNEON,
	})
}

//go:noescape
func addNEON(t *tile)

//go:noescape
func subNEON(t *tile)

//go:noescape
func mulNEON(t *tile)

//go:noescape
func divNEON(t *tile)

//go:noescape
func minNEON(t *tile)

//go:noescape
func maxNEON(t *tile)

//go:noescape
func preluNEON(t *tile)

//go:noescape
func fma3NEON(t *tile)

//go:noescape
func fma4NEON(t *tile)

//go:noescape
func clipNEON(t *tile)

//go:noescape
func whereNEON(t *tile)

//go:noescape
func negNEON(t *tile)

//go:noescape
func absNEON(t *tile)

//go:noescape
func reluNEON(t *tile)

//go:noescape
func relu6NEON(t *tile)

//go:noescape
func sigmoidNEON(t *tile)

//go:noescape
func tanhNEON(t *tile)

//go:noescape
func expNEON(t *tile)

//go:noescape
func hswishNEON(t *tile)
