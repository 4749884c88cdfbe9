package storage

import (
	"bytes"
	"context"
	"errors"
	"io"

	"gocloud.dev/blob"

	"github.com/walkbeam/walkbeam/io/fault"
)

const (
	// partSize bounds an upload's memory and, as S3 takes 10,000 parts, an object's size: 156 GiB.
	partSize    = 1 << 24
	partsAtOnce = 2
	contentType = "application/octet-stream"
)

// upload holds a small object back, to send it in one request and without a buffer of partSize.
type upload struct {
	ctx    context.Context
	bucket *bucket
	key    string
	held   bytes.Buffer
	stream *blob.Writer
	size   int64
}

func (u *upload) Write(p []byte) (n int, err error) {
	if u.size += int64(len(p)); u.size <= writeBuffer {
		return u.held.Write(p)
	}
	if u.stream == nil {
		options := &blob.WriterOptions{ContentType: contentType, BufferSize: partSize, MaxConcurrency: partsAtOnce}
		if u.stream, err = u.bucket.NewWriter(u.ctx, u.key, options); err == nil {
			_, err = u.held.WriteTo(u.stream)
		}
	}
	if err == nil {
		n, err = u.stream.Write(p)
	}
	return n, u.bucket.explain(u.ctx, u.key, err)
}

func (b *bucket) write(ctx context.Context, key string, fill func(io.Writer) error) (int64, error) {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	u := &upload{ctx: ctx, bucket: b, key: key}
	switch err := fill(u); {
	case err != nil:
		if abandon(); u.stream != nil {
			_ = u.stream.Close() // Once abandoned, this stores nothing.
		}
		return 0, err
	case u.stream != nil:
		return u.size, b.explain(ctx, key, u.stream.Close())
	default:
		return u.size, b.explain(ctx, key, b.WriteAll(ctx, key, u.held.Bytes(), &blob.WriterOptions{ContentType: contentType}))
	}
}

// ErrChanged reports an object that is no longer the version that was read.
var ErrChanged = errors.New("it changed while it was in use")

// ReadVersion returns a small object and its version, which is empty if there is no such object.
func ReadVersion(ctx context.Context, path string) (data []byte, version string, err error) {
	b, key, err := locateObject(ctx, path)
	if err != nil {
		return nil, "", err
	}
	o := &object{ctx: ctx, bucket: b, key: key, size: -1}
	err = o.request(0, -1, func(r *blob.Reader) (err error) {
		data, err = io.ReadAll(io.LimitReader(r, minRange))
		return err
	})
	return data, o.version, unlessMissing(err)
}

// WriteIfVersion writes a small object if it still has the version that [ReadVersion] gave, and
// otherwise returns [ErrChanged]. It may also return that after a write whose response was lost.
func WriteIfVersion(ctx context.Context, path, version string, data []byte) error {
	b, key, err := locateObject(ctx, path)
	if err != nil {
		return err
	}
	options := &blob.WriterOptions{ContentType: contentType, IfNotExist: version == ""}
	if version != "" {
		options.BeforeWrite = func(as func(any) bool) error { return b.requireVersion(as, version) }
	}
	if err = b.explain(ctx, key, b.WriteAll(ctx, key, data, options)); version != "" && errors.Is(err, errMissing) {
		return b.changed(key)
	}
	return err
}

func locateObject(ctx context.Context, path string) (b *bucket, key string, err error) {
	a := split(path)
	if a.scheme == "" {
		return nil, "", fault.Usage.Errorf("%s is on a disk, where files have no versions", path)
	}
	b, err = connect(ctx, a)
	return b, a.name, err
}
