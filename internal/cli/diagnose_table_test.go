package cli

import (
	"encoding/json"
	"math"
	"slices"
	"testing"
)

func TestFiguresKeepToTheirColumns(t *testing.T) {
	for want, f := range map[string]errorFigures{
		"     0 inf 1.0000": {MaxError: 0, SNR: math.Inf(1), Cosine: 1},
		"1.2e-7 139 1.0000": {MaxError: 1.23e-7, SNR: 138.6, Cosine: 0.99999999},
		"4.6e-4  60 0.9999": {MaxError: 0.000456, SNR: 60, Cosine: 0.9999},
		" 3e-12 -99 -0.500": {MaxError: 3.1e-12, SNR: -300, Cosine: -0.5},
		"   255  -3 0.0000": {MaxError: 255, SNR: -3},
		"   inf nan    nan": {MaxError: math.Inf(1), SNR: math.NaN(), Cosine: math.NaN()},
	} {
		if got := f.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if _, err := json.Marshal(&f); err != nil {
			t.Errorf("%s: %v", want, err)
		}
	}
}

func TestTheBarIsSolidWhereTheNoiseJumps(t *testing.T) {
	var lines []layerDiagnosis
	for _, snr := range []float64{140, 137, 60, 59, math.NaN()} {
		lines = append(lines, layerDiagnosis{Accumulated: &errorFigures{SNR: snr}})
	}
	lines = slices.Insert(lines, 3, layerDiagnosis{})
	if got, want := bars(lines), []string{"", "", "████", "", "░░░░", "░░░░███"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheBarIsFullIfTheFirstLayerIsWrong(t *testing.T) {
	lines := []layerDiagnosis{
		{Alone: &errorFigures{SNR: 0}, Accumulated: &errorFigures{SNR: 0}},
		{Alone: &errorFigures{SNR: 140}, Accumulated: &errorFigures{SNR: 20}},
	}
	if got, want := bars(lines), []string{"███████", "░░░░░░"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
