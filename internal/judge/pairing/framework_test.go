package pairing

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/format/dump"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
)

func TestTheFrameworkIsGuessedOnlyFromThePortsOwnNames(t *testing.T) {
	for pair, want := range map[*Pair]diagnose.Framework{
		{Tensor: "0003_layer1.0.conv1", Value: "v", By: ByValue}:   diagnose.PyTorch,
		{Tensor: "batch_normalization_2", Value: "v", By: ByValue}: diagnose.Keras,
		{Tensor: "input.1", Value: "input.1", By: ByName}:          diagnose.UnknownFramework,
		{Tensor: "conv1", Value: "v", By: ByOrder}:                 diagnose.UnknownFramework,
	} {
		got, said := (&Pairing{Pairs: []Pair{*pair}, dump: &dump.Dump{}}).guessFramework()
		if got != want || strings.Contains(said, "a guess") != (want != diagnose.UnknownFramework) {
			t.Errorf("%s: got %v and %q, want %v", pair.Tensor, got, said, want)
		}
	}
}

func TestRawFilesSuggestCWhateverTheFolderIsCalled(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "run[1]")
	err := errors.Join(os.Mkdir(folder, 0o777), os.WriteFile(filepath.Join(folder, "0.bin"), []byte{1}, 0o666))
	if err != nil {
		t.Fatal(err)
	}
	p := &Pairing{dump: must(dump.Open(folder, limit.Limits{}))}
	if got, _ := p.guessFramework(); got != diagnose.C {
		t.Errorf("got %v", got)
	}
}
