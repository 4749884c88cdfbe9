package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"gocloud.dev/blob"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/internal/parallel"
)

// bucket is one bucket of an object store.
type bucket struct {
	*blob.Bucket
	service
	root      string // Such as "s3://lake/".
	anonymous bool   // No credentials were found.
}

// service is what package blob leaves to each object store's own client. The function "as" gives
// access to that client's types.
type service interface {
	// version returns what changes whenever the object is replaced.
	version(*blob.Reader) string
	// requireVersion makes a write fail unless the object still has the version.
	requireVersion(as func(any) bool, version string) error
	// answer finds the HTTP status and the store's code in an error. The status is zero without a response.
	answer(error) (status int, code string)
}

// buckets keeps each bucket's connections and credentials for the life of the process.
var buckets = struct {
	sync.Mutex
	byRoot map[string]*bucket
}{byRoot: map[string]*bucket{}}

// bufferBytes bounds the parts of an upload, and the ranges of a file that is read meanwhile.
const bufferBytes = 64<<20 + 2*maxRange

func connect(ctx context.Context, a address) (*bucket, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	buckets.Lock()
	defer buckets.Unlock()
	root := a.with("").String()
	if b := buckets.byRoot[root]; b != nil {
		return b, nil
	}
	b, dial := &bucket{root: root}, dialS3
	if services[a.scheme] == "gs" {
		dial = dialGCS
	}
	if err := dial(ctx, a.bucket, b); err != nil {
		return nil, err
	}
	buckets.byRoot[root] = b
	memory.Buffers.Store(bufferBytes)
	return b, nil
}

func (b *bucket) size(ctx context.Context, key string) (int64, error) {
	if key == asPrefix(key) {
		return 0, b.notFound(key)
	}
	attributes, err := b.Attributes(ctx, key)
	if err != nil {
		return 0, b.explain(ctx, key, err)
	}
	return attributes.Size, nil
}

func (b *bucket) stamp(ctx context.Context, key string) (string, error) {
	attributes, err := b.Attributes(ctx, key)
	if err != nil {
		return "", b.explain(ctx, key, err)
	}
	return fmt.Sprint(attributes.Size, attributes.ETag), nil
}

// maxCopy is the largest object that the store is asked to copy. S3 refuses above 5 GiB, and other
// servers stay silent for too long well before that.
var maxCopy int64 = 1 << 30

func (b *bucket) move(ctx context.Context, from, to string) error {
	size, err := b.size(ctx, from)
	if err != nil || from == to {
		return err
	}
	if size <= maxCopy {
		err = b.explain(ctx, to, b.Copy(ctx, to, from, nil))
	} else {
		_, err = b.write(ctx, to, func(w io.Writer) error {
			f, err := b.open(ctx, from)
			if err != nil {
				return err
			}
			_, err = io.Copy(w, f)
			return errors.Join(err, f.Close())
		})
	}
	if err != nil {
		return err
	}
	return b.remove(ctx, from)
}

func (b *bucket) remove(ctx context.Context, key string) error {
	return unlessMissing(b.explain(ctx, key, b.Delete(ctx, key)))
}

func (b *bucket) removeAll(ctx context.Context, folder string) error {
	files, err := b.tree(ctx, folder)
	if err != nil {
		return err
	}
	return parallel.Requests(ctx, len(files), func(i int) error { return b.remove(ctx, b.key(files[i])) })
}

func (b *bucket) key(file Entry) string { return file.Path[len(b.root):] }
