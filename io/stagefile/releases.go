package stagefile

import "context"

// Releases gathers the release functions of several files. The zero value is ready.
type Releases []func()

// Hold reads a file, and keeps it until r is released.
func Hold[T any](ctx context.Context, r *Releases, read func(context.Context, string) (T, func(), error), path string) (T, error) {
	value, release, err := read(ctx, path)
	if err == nil {
		*r = append(*r, release)
	}
	return value, err
}

// Release releases all that r holds.
func (r *Releases) Release() {
	for _, release := range *r {
		release()
	}
	*r = nil
}
