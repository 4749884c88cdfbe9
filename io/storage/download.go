package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"weak"

	"gocloud.dev/blob"

	"github.com/walkbeam/walkbeam/internal/parallel"
)

// A request costs about as much as a megabyte, so small reads are served from larger ranges. A range
// that carries on where another ended is twice as long, which never fetches much more than is used.
const (
	minRange   = 1 << 18
	maxRange   = 1 << 23
	keptRanges = 8 // Enough for a footer and the columns that are read side by side.
)

// object reads one version of an object.
type object struct {
	ctx     context.Context
	bucket  *bucket
	key     string
	version string
	size    int64 // Negative until the first response.

	mu   sync.Mutex
	kept []span // The one used last comes last.
}

type span struct {
	from int64
	data []byte
}

func (s span) end() int64 { return s.from + int64(len(s.data)) }

// start fetches the first range of an object, which for a small one is the only request.
func (b *bucket) start(ctx context.Context, key string) (o *object, first []byte, err error) {
	if key == asPrefix(key) {
		return nil, nil, b.notFound(key)
	}
	o = &object{ctx: ctx, bucket: b, key: key, size: -1}
	err = o.request(0, minRange, func(r *blob.Reader) error {
		first = make([]byte, min(o.size, minRange))
		_, err := io.ReadFull(r, first)
		return err
	})
	if errors.Is(err, errNoRange) { // An empty object has no first byte to ask for.
		o.size, err = 0, nil
	}
	return o, first, err
}

// request hands a range to read, and does so again if the response breaks off. The store's client
// has already retried a request that got no response.
func (o *object) request(from, length int64, read func(*blob.Reader) error) error {
	b := o.bucket
	for attempt := 1; ; attempt++ {
		r, err := b.NewRangeReader(o.ctx, o.key, from, length, nil)
		if err = b.explain(o.ctx, o.key, err); err == nil && o.size < 0 {
			o.size, o.version = r.Size(), b.version(r)
		}
		switch {
		case o.size >= 0 && (errors.Is(err, errNoRange) || errors.Is(err, errMissing)):
			return b.changed(o.key)
		case err != nil:
			return err
		case r.Size() != o.size || b.version(r) != o.version:
			_ = r.Close()
			return b.changed(o.key)
		}
		err = read(r)
		if _ = r.Close(); err == nil || attempt == maxAttempts || !pause(o.ctx, attempt) {
			return b.explain(o.ctx, o.key, err)
		}
	}
}

func (o *object) fetch(into []byte, from int64) error {
	return o.request(from, int64(len(into)), func(r *blob.Reader) error {
		_, err := io.ReadFull(r, into)
		return err
	})
}

func (b *bucket) open(ctx context.Context, key string) (*File, error) {
	o, first, err := b.start(ctx, key)
	if err != nil {
		return nil, err
	}
	o.kept = []span{{0, first}}
	return &File{io.NewSectionReader(o, 0, o.size), io.NopCloser(nil)}, nil
}

// ReadAt relies on [io.SectionReader] to keep reads within the object.
func (o *object) ReadAt(p []byte, at int64) (n int, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for n < len(p) {
		s, err := o.spanAt(at+int64(n), int64(len(p)-n))
		if err != nil {
			return n, err
		}
		o.kept = append(slices.Delete(o.kept, 0, max(0, len(o.kept)+1-keptRanges)), s)
		n += copy(p[n:], s.data[at+int64(n)-s.from:])
	}
	return n, nil
}

// spanAt takes a range that holds the byte at out of those kept, or fetches one.
func (o *object) spanAt(at, wanted int64) (span, error) {
	if i := slices.IndexFunc(o.kept, func(s span) bool { return s.from <= at && at < s.end() }); i >= 0 {
		s := o.kept[i]
		o.kept = slices.Delete(o.kept, i, i+1)
		return s, nil
	}
	if i := slices.IndexFunc(o.kept, func(s span) bool { return s.end() == at }); i >= 0 {
		wanted = max(wanted, 2*int64(len(o.kept[i].data)))
		o.kept = slices.Delete(o.kept, i, i+1)
	}
	length := min(max(wanted, minRange), maxRange)
	from := max(0, min(at, o.size-minRange)) // A footer is read from its end backwards.
	s := span{from, make([]byte, min(length, o.size-from))}
	return s, o.fetch(s.data, from)
}

// download is a whole object in memory.
type download struct {
	mu   sync.Mutex
	data []byte
}

// downloads stands in for the page cache: every shard of a stage maps the same graph. An entry lasts
// until the first garbage collection that finds it unused.
var downloads = struct {
	sync.Mutex
	byVersion map[string]weak.Pointer[download]
}{byVersion: map[string]weak.Pointer[download]{}}

func sharedDownload(id string) *download {
	downloads.Lock()
	defer downloads.Unlock()
	d := downloads.byVersion[id].Value()
	if d == nil {
		d = new(download)
		downloads.byVersion[id] = weak.Make(d)
		runtime.AddCleanup(d, func(id string) {
			downloads.Lock()
			defer downloads.Unlock()
			if downloads.byVersion[id].Value() == nil {
				delete(downloads.byVersion, id)
			}
		}, id)
	}
	return d
}

func (b *bucket) load(ctx context.Context, key string) (data []byte, release func(), err error) {
	o, first, err := b.start(ctx, key)
	if err != nil || o.size == int64(len(first)) {
		return first, func() {}, err
	}
	d := sharedDownload(fmt.Sprintln(b.root+key, o.version, o.size))
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.data == nil {
		data = make([]byte, o.size)
		copy(data, first)
		ranges := slices.Collect(slices.Chunk(data[minRange:], maxRange))
		err := parallel.Requests(ctx, len(ranges), func(i int) error { return o.fetch(ranges[i], minRange+int64(i)*maxRange) })
		if err != nil {
			return nil, nil, err
		}
		d.data = data
	}
	return d.data, func() { runtime.KeepAlive(d) }, nil
}
