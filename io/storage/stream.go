package storage

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"strconv"
	"sync"
)

// A stream is standard input, which "-" names, or a pipe. It can be read only once and from its start,
// so [Match] copies it into memory unless [Spool] has copied it to a file, and [Open] opens the copy.

// standardInput is the name that "-" has once it is matched.
const standardInput = "(standard input)"

// copies maps the names of streams to their [streamCopy].
var copies sync.Map

type streamCopy struct {
	Entry        // The file, if there is one.
	data  []byte // Otherwise.
}

// IsStream reports whether path is "-" or a pipe.
func IsStream(path string) bool {
	if path == "-" {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0
}

func streamName(path string) string {
	if path == "-" {
		return standardInput
	}
	return path
}

// Spool copies streams to files in dir, which stand for them in this process until forget is called.
func Spool(ctx context.Context, streams []string, dir string) (forget func(), err error) {
	forget = func() {
		for _, path := range streams {
			copies.Delete(streamName(path))
		}
	}
	forget()
	for i, path := range streams {
		if _, named := copies.Load(streamName(path)); named {
			continue
		}
		file := Entry{Path: Join(dir, strconv.Itoa(i))}
		if file.Bytes, err = Write(ctx, file.Path, func(w io.Writer) error { return drain(ctx, path, w) }); err != nil {
			forget()
			return nil, err
		}
		copies.Store(streamName(path), streamCopy{Entry: file})
	}
	return forget, nil
}

// drain copies a stream to w. Cancellation ends it even while the stream's writer is silent.
func drain(ctx context.Context, path string, w io.Writer) error {
	out, in := io.Pipe()
	defer out.Close()
	defer context.AfterFunc(ctx, func() { in.CloseWithError(context.Cause(ctx)) })()
	go func(stream *os.File) {
		var err error
		if path != "-" {
			if stream, err = os.Open(path); err == nil {
				defer stream.Close()
			}
		}
		if err == nil {
			_, err = io.Copy(in, stream)
		}
		in.CloseWithError(err)
	}(os.Stdin)
	_, err := io.Copy(w, out)
	return err
}

func (m *matcher) addStream(ctx context.Context, path string) error {
	name := streamName(path)
	held, _ := copies.Load(name)
	c, _ := held.(streamCopy)
	if c.Path == "" && !m.seen[name] {
		var data bytes.Buffer
		if err := drain(ctx, path, &data); err != nil {
			return err
		}
		c = streamCopy{Entry{Bytes: int64(data.Len())}, data.Bytes()}
		copies.Store(name, c)
	}
	m.add(Entry{name, c.Bytes}, name)
	return nil
}

// openCopy opens the copy of a stream. It returns nil if path is none.
func openCopy(ctx context.Context, path string) (*File, error) {
	held, _ := copies.Load(path)
	c, ok := held.(streamCopy)
	switch {
	case !ok || path != standardInput && !IsStream(path):
		return nil, nil
	case c.Path != "":
		return Open(ctx, c.Path)
	}
	return &File{io.NewSectionReader(bytes.NewReader(c.data), 0, c.Bytes), io.NopCloser(nil)}, nil
}
