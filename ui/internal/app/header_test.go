package app

import (
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/view"
)

func TestNineTabsFitEightyColumns(t *testing.T) {
	u := sit(t, Config{Verifier: &scriptedVerifier{}})
	u.tabs, u.watch.Cases = nil, 1_234_567
	for name := range strings.FieldsSeq("Conv Depthwise Mask Pad Broadcast Pool Transposed Field Verify") {
		u.tabs = append(u.tabs, &tab{kind: view.Kind{Name: name}})
	}
	for _, u.tab = range u.tabs {
		header := canvas.New(80, 1)
		u.drawHeader(header)
		for _, want := range []string{"[" + u.tab.kind.Name + "]", "Depth", "Transp", "Verify", " 1,234,567"} {
			if !strings.Contains(header.String(), want) {
				t.Errorf("no %q in %q", want, header)
			}
		}
	}
}
