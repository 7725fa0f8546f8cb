package pairing

import (
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
)

func TestTheFrameworkIsGuessedOnlyFromThePortsOwnNames(t *testing.T) {
	for pair, want := range map[*Pair]diagnose.Framework{
		{Tensor: "0003_layer1.0.conv1", Value: "v", By: ByValue}:   diagnose.PyTorch,
		{Tensor: "batch_normalization_2", Value: "v", By: ByValue}: diagnose.Keras,
		{Tensor: "input.1", Value: "input.1", By: ByName}:          diagnose.UnknownFramework,
		{Tensor: "conv1", Value: "v", By: ByOrder}:                 diagnose.UnknownFramework,
	} {
		got, said := (&Pairing{Pairs: []Pair{*pair}, source: "dump.npz"}).guessFramework()
		if got != want || strings.Contains(said, "a guess") != (want != diagnose.UnknownFramework) {
			t.Errorf("%s: got %v and %q, want %v", pair.Tensor, got, said, want)
		}
	}
}
