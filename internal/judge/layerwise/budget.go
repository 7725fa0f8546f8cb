package layerwise

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
)

// The search of the first stretch that differs may do so much work, and that of a later one a tenth of it.
// The times only stop a slow machine, and the diagnosis of one operator: since the check began, and for a later one.
const (
	searchWork      = 4e11
	searchTime      = 20 * time.Second
	laterSearchTime = 2 * time.Second
	// searchedLarge is how many differing stretches are searched however large they are.
	searchedLarge = 3
)

// explain gives most of the time to the first difference. Later ones often have the same cause, or follow from it.
func (c *checker) explain(ctx context.Context, t *trial, result diagnose.Result) verdict {
	c.differing++
	work, allowed := cmp.Or(c.work, searchWork), searchTime-time.Since(c.began)
	if c.differing > 1 {
		work, allowed = work/10, min(allowed, laterSearchTime)
	} else {
		allowed = max(allowed, 2*laterSearchTime)
	}
	large := slices.ContainsFunc(t.steps, func(st *step) bool { return st.work >= largeWork })
	if allowed <= 0 || large && c.differing > searchedLarge {
		result.Summary += "; no cause was sought, since earlier layers differ"
		return verdict{Result: result}
	}
	progress.Say(ctx, "looking for a cause in "+t.target.Node.Layer.String())
	return t.explain(progress.Mute(ctx), result, work, allowed)
}
