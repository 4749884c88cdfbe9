package arrowipc

import (
	"encoding/binary"
	"errors"
	"io"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/walkbeam/walkbeam/io/internal/lake"
)

// The slots of fields in Arrow's File.fbs, Message.fbs and Schema.fbs.
const (
	footerSchema, footerDictionaries, footerBatches, footerMetadata = 1, 2, 3, 4
	messageKind, messageHeader, messageBodySize, messageMetadata    = 1, 2, 3, 4
	schemaFields, schemaMetadata                                    = 1, 2
	fieldChildren, fieldMetadata                                    = 5, 6
	dictionaryBatch, batchViewBuffers                               = 1, 4
)

// The kinds of message.
const (
	schemaMessage = iota + 1
	dictionaryMessage
	batchMessage
)

var errLengths = errors.New("its metadata is longer than the space it has")

// verifier reads a file, and checks the lengths in each message before the decoder sees it. The
// decoder allocates what they ask for, which in a damaged file can be more than there is. Like the
// decoder, it panics on an offset that is out of range.
type verifier struct {
	*io.SectionReader
	starts map[int64]bool // Of the messages that are known of.
}

func (v verifier) ReadAt(p []byte, offset int64) (int, error) {
	if v.starts[offset] {
		delete(v.starts, offset)
		if err := v.message(offset); err != nil {
			return 0, err
		}
	}
	return v.SectionReader.ReadAt(p, offset)
}

func (v verifier) bytes(offset, size int64) ([]byte, error) {
	if offset < 0 || size > v.Size()-offset {
		return nil, errLengths
	}
	data := make([]byte, size)
	if n, err := v.SectionReader.ReadAt(data, offset); n < len(data) {
		return nil, err
	}
	return data, nil
}

func (v verifier) footer() error {
	const blockSize, tailSize = 24, int64(4 + len("ARROW1"))
	tail, err := v.bytes(v.Size()-tailSize, tailSize)
	if err != nil {
		return err
	}
	if string(tail[4:]) != "ARROW1" {
		return errors.New("it has no footer")
	}
	size := int64(binary.LittleEndian.Uint32(tail))
	data, err := v.bytes(v.Size()-tailSize-size, size)
	if err != nil {
		return err
	}
	footer := root(data)
	footer.vector(footerMetadata)
	footer.child(footerSchema).schema()
	for _, slot := range []int{footerDictionaries, footerBatches} {
		for at, left := footer.vector(slot); left > 0; at, left = at+blockSize, left-1 {
			v.starts[footer.GetInt64(at)] = true
		}
	}
	return nil
}

func (v verifier) message(offset int64) error {
	prefix, err := v.bytes(offset, 8)
	if err != nil {
		return err
	}
	if string(prefix[:4]) == streamMagic { // Files from before 2019 have none.
		prefix, offset = prefix[4:], offset+4
	}
	data, err := v.bytes(offset+4, int64(binary.LittleEndian.Uint32(prefix)))
	if err != nil || len(data) == 0 {
		return err
	}
	message := root(data)
	message.vector(messageMetadata)
	switch header := message.child(messageHeader); message.GetByteSlot(vtableOffset(messageKind), 0) {
	case schemaMessage:
		header.schema()
	case dictionaryMessage:
		header.child(dictionaryBatch).batch()
	case batchMessage:
		header.batch()
	}
	v.starts[offset+4+int64(len(data))+message.GetInt64Slot(vtableOffset(messageBodySize), 0)] = true
	return nil
}

// node is a table in a FlatBuffer.
type node struct {
	flatbuffers.Table
	budget *int // How many more elements the buffer has room for.
}

func root(data []byte) node {
	return node{flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}, new(len(data))}
}

func vtableOffset(slot int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*slot) }

func (n node) at(offset flatbuffers.UOffsetT) node {
	n.Pos = n.Indirect(offset)
	return n
}

func (n node) child(slot int) node {
	return n.at(n.Pos + flatbuffers.UOffsetT(n.Offset(vtableOffset(slot))))
}

func (n node) spend(elements int64) {
	if elements < 0 || elements > int64(*n.budget) {
		panic(errLengths)
	}
	*n.budget -= int(elements)
}

func (n node) vector(slot int) (start flatbuffers.UOffsetT, length int) {
	if offset := flatbuffers.UOffsetT(n.Offset(vtableOffset(slot))); offset != 0 {
		start, length = n.Vector(offset), n.VectorLen(offset)
	}
	n.spend(int64(length))
	return start, length
}

func (n node) schema() {
	n.vector(schemaMetadata)
	n.fields(schemaFields, 0)
}

func (n node) fields(slot, depth int) {
	if depth > lake.MaxDepth {
		panic("its columns nest too deep")
	}
	for at, left := n.vector(slot); left > 0; at, left = at+4, left-1 {
		n.at(at).vector(fieldMetadata)
		n.at(at).fields(fieldChildren, depth+1)
	}
}

func (n node) batch() {
	for at, left := n.vector(batchViewBuffers); left > 0; at, left = at+8, left-1 {
		n.spend(n.GetInt64(at))
	}
}
