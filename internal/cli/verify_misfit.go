package cli

import (
	"context"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/judge/target"
	"github.com/opexplorer/opexplorer/internal/judge/verify"
)

// misfit describes a run of which the target declined nearly every case.
type misfit struct {
	Declined int `json:"declined"`
	Of       int `json:"of"`
	// Commands keep to what the target takes. Each covers some operators.
	Commands []string `json:"commands"`
	// Rerun says that as many cases again were then drawn with their flags.
	Rerun bool `json:"rerun"`

	fits []verify.Fit
}

// findMisfit returns nil if the target took enough of the cases so far.
func findMisfit(ctx context.Context, v *verify.Verifier, f *verifyFlags) *misfit {
	stats := v.Stats()
	if !stats.NearlyAllDeclined() {
		return nil
	}
	m := &misfit{Declined: stats.Declined, Of: stats.Declined + stats.Cases, Commands: []string{}, fits: v.Fits(ctx)}
	for _, fit := range m.fits {
		command := "opexplorer verify" + f.targetFlags()
		if f.options.NonFinite {
			command += " --non-finite"
		}
		command += " --op " + strings.Join(fit.Ops, ",")
		for _, setting := range fit.Set {
			command += " --set " + target.Quote(setting)
		}
		m.Commands = append(m.Commands, command)
	}
	return m
}

func (a *app) printMisfit(m *misfit) {
	if m == nil {
		return
	}
	share := "Nearly every"
	if m.Declined == m.Of {
		share = "Every"
	}
	advice := "These flags fit the target:"
	if len(m.Commands) == 0 {
		advice = "No flags that fit the target were found; the search keeps to this run's own --op and --set."
	}
	a.printf("%s case was declined: %s of %s. %s", share, words.Count(m.Declined), words.Count(m.Of), advice)
	for _, command := range m.Commands {
		a.printf("  %s", command)
	}
	if m.Rerun {
		a.printf("The run was repeated with them, and the counts below are of both rounds.")
	}
	a.printf("")
}
