// Package notice tells a program what the command tells its user: which columns were chosen or ignored,
// how many bad rows were skipped, and so on.
package notice

import (
	"context"

	"github.com/walkbeam/walkbeam/internal/progress"
)

// To returns a context in which jobs, and the uses of a table, give each notice to tell. Calls may overlap.
func To(ctx context.Context, tell func(text string)) context.Context {
	return progress.With(ctx, &progress.Tracker{OnNotice: tell, OnStage: func(*progress.Stage) {}})
}
