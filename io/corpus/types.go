package corpus

import (
	"bytes"
	"errors"

	"github.com/walkbeam/walkbeam/io/internal/parquetfile"
	"github.com/walkbeam/walkbeam/model/ids"
)

var errUnevenTypes = errors.New("a list in types has another length than its walk")

// typeReader follows the column of node types in step with that of ids, whose pages end elsewhere.
type typeReader struct {
	pages    *parquetfile.Pages
	names    *ids.Index
	numberer numberer

	// For each entry that has been read ahead: its repetition level, and its type's position in names.
	repetition []byte
	types      []int32
	taken      []int32
}

func newTypeReader(pages *parquetfile.Pages) *typeReader {
	names := ids.NewIndex(ids.String)
	return &typeReader{pages: pages, names: names, numberer: numberer{lookUp: names.Add, idType: ids.String}}
}

// beside returns the node type of each value of a page of ids, or a negative number where it has none.
func (t *typeReader) beside(page *parquetfile.Page) ([]int32, error) {
	for len(t.types) < page.Entries {
		if err := t.readAhead(); err != nil {
			return nil, err
		}
	}
	if !bytes.Equal(t.repetition[:page.Entries], page.Repetition) {
		return nil, errUnevenTypes
	}
	t.taken = t.taken[:0]
	for i, nodeType := range t.types[:page.Entries] {
		if !page.HasNulls || page.Definition[i] == page.ValueLevel {
			t.taken = append(t.taken, nodeType)
		}
	}
	t.repetition, t.types = t.repetition[page.Entries:], t.types[page.Entries:]
	return t.taken, nil
}

func (t *typeReader) readAhead() error {
	page, err := t.pages.Next()
	if err != nil {
		return err
	}
	if page == nil {
		return errUnevenTypes
	}
	types, err := t.numberer.number(page)
	if err != nil {
		return err
	}
	if t.repetition = append(t.repetition, page.Repetition...); !page.HasNulls {
		t.types = append(t.types, types...)
		return nil
	}
	for _, level := range page.Definition {
		if level == page.ValueLevel {
			t.types, types = append(t.types, types[0]), types[1:]
		} else {
			t.types = append(t.types, ids.Absent)
		}
	}
	return nil
}

// finish reports types that are left after the last id.
func (t *typeReader) finish() error {
	if page, err := t.pages.Next(); err != nil || page == nil && len(t.types) == 0 {
		return err
	}
	return errUnevenTypes
}
