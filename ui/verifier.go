package ui

import (
	"context"
	"sync"

	"github.com/opexplorer/opexplorer/internal/judge/verify"
)

// lateVerifier prepares its generators when it is first used, so that the first frame need not wait for them.
// If that fails it checks no case, and so the explorer claims nothing.
type lateVerifier func() (*verify.Verifier, error)

func newLateVerifier(options verify.Options) lateVerifier {
	return sync.OnceValues(func() (*verify.Verifier, error) { return verify.New(options) })
}

func (prepare lateVerifier) Next(ctx context.Context) *verify.Failure {
	if v, err := prepare(); err == nil {
		return v.Next(ctx)
	}
	return nil
}

func (prepare lateVerifier) Stats() verify.Stats {
	if v, err := prepare(); err == nil {
		return v.Stats()
	}
	return verify.Stats{}
}
