package delta

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/google/uuid"

	"github.com/walkbeam/walkbeam/io/internal/lake"
	"github.com/walkbeam/walkbeam/io/storage"
)

// vector says where a deletion vector is.
type vector struct {
	StorageType    string
	PathOrInlineDv string
	Offset         int64
	Cardinality    int64
}

func (v *vector) id() string {
	if v == nil {
		return ""
	}
	return fmt.Sprint(v.StorageType, v.PathOrInlineDv, "@", v.Offset)
}

// locate finds the vector of an action in the file from, of the table in folder.
func (v *vector) locate(folder, from string) (located *lake.Vector, err error) {
	const uuidLength = 20 // In Z85.
	located = &lake.Vector{Path: from, Offset: v.Offset, Count: v.Cardinality}
	switch text := v.PathOrInlineDv; v.StorageType {
	case "i":
		located.Inline, err = decodeZ85(text)
	case "p":
		located.Path, err = resolve(folder, text)
	case "u":
		prefix := max(0, len(text)-uuidLength)
		id, err := decodeZ85(text[prefix:])
		if err != nil || len(id) != len(uuid.UUID{}) {
			return nil, errZ85
		}
		located.Path = storage.Join(folder, text[:prefix], "deletion_vector_"+uuid.UUID(id).String()+".bin")
	default:
		err = fmt.Errorf("deletion vectors of storage type %q are not supported", v.StorageType)
	}
	return located, err
}

const z85Digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"

var errZ85 = errors.New("a deletion vector is not written in Z85")

// decodeZ85 reads ZeroMQ's base 85 (RFC 32), which has other digits than encoding/ascii85.
func decodeZ85(text string) (data []byte, err error) {
	const digits = 5
	if text == "" || len(text)%digits != 0 {
		return nil, errZ85
	}
	for ; text != ""; text = text[digits:] {
		var word uint64
		for i := range digits {
			digit := strings.IndexByte(z85Digits, text[i])
			if word = word*uint64(len(z85Digits)) + uint64(digit); digit < 0 || word > math.MaxUint32 {
				return nil, errZ85
			}
		}
		data = binary.BigEndian.AppendUint32(data, uint32(word))
	}
	return data, nil
}
