package changes

import (
	"context"
	"slices"
	"strings"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/change"
	"github.com/walkbeam/walkbeam/model/training"
)

// Earlier is the paths of the files that an earlier training left for an update, in ascending order.
type Earlier []string

// Files returns those whose names start with name, and an error if there are none.
func (e Earlier) Files(name string) ([]string, error) {
	paths := slices.DeleteFunc(slices.Clone(e), func(path string) bool { return !strings.HasPrefix(storage.Base(path), name) })
	if len(paths) == 0 {
		return nil, fault.Usage.Errorf("%s has no %s, so it was not trained in the way that this run is", storage.Dir(e[0]), name)
	}
	return paths, nil
}

// Verify reports a file that is missing or damaged.
func (e Earlier) Verify(ctx context.Context) error {
	for _, path := range e {
		if err := stagefile.Verify(ctx, path); err != nil {
			return err
		}
	}
	return nil
}

// SharedModel is the name of the model of a method's shared rows.
const SharedModel = "relations"

// Update is how to start from an earlier model.
type Update struct {
	Earlier Earlier

	// The stored changes of the nodes, and of the shared rows if there are any. See [stagefile.WriteChange].
	Nodes, Shared string
	change.Summary
}

// Apply sets the options of the update's training, which are valid until held is released.
func (u *Update) Apply(ctx context.Context, held *stagefile.Releases, options *training.Options) (err error) {
	options.Share = u.Share()
	if options.Rates, err = stagefile.Hold(ctx, held, stagefile.ReadRates, u.Nodes); err == nil && u.Shared != "" {
		options.SharedRates, err = stagefile.Hold(ctx, held, stagefile.ReadRates, u.Shared)
	}
	return err
}

// Origin returns the earlier model of a name. It is read one file at a time.
func (u *Update) Origin(ctx context.Context, model string) training.Origin {
	return func(side training.Side, give func(node int32, weight float32, from training.Node)) error {
		name, changed := model, u.Nodes
		if side == training.Shared {
			name, changed = SharedModel, u.Shared
		}
		paths, err := u.Earlier.Files(name)
		if err != nil {
			return err
		}
		heirs, releaseHeirs, err := stagefile.ReadHeirs(ctx, changed)
		if err != nil {
			return err
		}
		defer releaseHeirs()
		for first := 0; len(heirs) > 0; paths = paths[1:] {
			if len(paths) == 0 {
				return fault.BadData.Errorf("%s lacks some files of its model", storage.Dir(u.Earlier[0]))
			}
			nodes, release, err := stagefile.ReadModel(ctx, paths[0])
			if err != nil {
				return err
			}
			end := first + nodes.Vectors.Rows()
			for ; len(heirs) > 0 && int(heirs[0].Earlier) < end; heirs = heirs[1:] {
				give(heirs[0].Node, heirs[0].Share, nodes.At(int(heirs[0].Earlier)-first))
			}
			release()
			first = end
		}
		return context.Cause(ctx)
	}
}
