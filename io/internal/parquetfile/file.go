// Package parquetfile reads columns of Parquet files a page at a time.
package parquetfile

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/table"
)

// Magic starts and ends every Parquet file.
const Magic = "PAR1"

const encryptedMagic = "PARE"

// File is an open Parquet file.
type File struct {
	path    string
	stored  *storage.File
	parquet *parquet.File
	leaves  []leaf
}

// Open reads a file's footer.
func Open(ctx context.Context, path string) (f *File, err error) {
	stored, err := storage.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	f = &File{path: path, stored: stored}
	if err = f.guard(f.readFooter); err != nil {
		return nil, errors.Join(f.explain(err), stored.Close())
	}
	return f, nil
}

func (f *File) readFooter() (err error) {
	f.parquet, err = parquet.OpenFile(f.stored, f.stored.Size(),
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(1<<18), parquet.FileCompressionCodecs(framedLZ4))
	if err != nil {
		return err
	}
	f.addLeaves(f.parquet.Root(), nil, 0)
	return f.checkRows()
}

// checkRows compares the counts of the footer, so that a damaged one cannot drop or invent rows.
func (f *File) checkRows() error {
	for _, group := range f.parquet.Metadata().RowGroups {
		for i, l := range f.leaves {
			if values := group.Columns[i].MetaData.NumValues; values < group.NumRows || values > group.NumRows && l.Lists == 0 {
				return errors.New("a column has another number of rows than its row group")
			}
		}
	}
	return nil
}

// explain tells a file that is encrypted, or of another format, from a damaged one.
func (f *File) explain(err error) error {
	magic := make([]byte, len(Magic))
	switch n, _ := f.stored.ReadAt(magic, 0); {
	case n < len(magic) || string(magic) == Magic:
		return err
	case string(magic) == encryptedMagic:
		return fault.BadData.Errorf("%s: encrypted Parquet files are not supported", f.path)
	default:
		return fault.BadData.Errorf("%s: not a Parquet file, or a damaged one: it starts with %q", f.path, magic)
	}
}

// guard runs a call into the decoder, which may panic on a damaged file.
func (f *File) guard(decode func() error) error {
	if err := fault.Recover(decode); err != nil {
		return f.damaged(err)
	}
	return nil
}

func (f *File) damaged(cause error) error {
	return fault.BadData.Errorf("%s: the Parquet file is cut short or damaged: %w", f.path, cause)
}

// Close closes the file.
func (f *File) Close() error { return f.stored.Close() }

// Column describes a column that holds values, at any depth of the schema.
type Column struct {
	table.Field      // Inside a struct the name is dotted. A list has its own name and id, and its elements' kind.
	Lists       int  // How many lists deep the values are.
	Compound    bool // Whether the list holds other columns too, as a map or a list of structs does.
}

type leaf struct {
	Column
	maxDefinition byte
	entryLevel    byte // The definition level at which the innermost list has an entry.
	width         int  // Of values of a fixed length.
	convert       converter
}

// addLeaves takes in the columns below c. List is the outermost list or map around them, if any.
func (f *File) addLeaves(c, list *parquet.Column, entryLevel byte) {
	for _, child := range c.Columns() {
		named, entryLevel, first := list, entryLevel, len(f.leaves)
		if child.Repeated() {
			entryLevel = byte(child.MaxDefinitionLevel())
		}
		if list == nil && child.Repeated() {
			// A list is a group around one repeated field or, from early writers, that field alone.
			if named = child; c.Depth() > 0 && len(c.Columns()) == 1 {
				named = c
			}
		}
		if !child.Leaf() {
			f.addLeaves(child, named, entryLevel)
			for i := first; named != nil && i < len(f.leaves); i++ {
				f.leaves[i].Compound = len(f.leaves)-first > 1
			}
			continue
		}
		l := leaf{maxDefinition: byte(child.MaxDefinitionLevel()), entryLevel: entryLevel, width: child.Type().Length()}
		l.Field, l.convert = describe(child.Type())
		named = cmp.Or(named, child)
		l.Lists, l.Name, l.ID = child.MaxRepetitionLevel(), strings.Join(named.Path(), "."), named.ID()
		f.leaves = append(f.leaves, l)
	}
}

// Columns lists the file's columns.
func (f *File) Columns() []Column {
	columns := make([]Column, len(f.leaves))
	for i, l := range f.leaves {
		columns[i] = l.Column
	}
	return columns
}

// Parts lists the row groups that have rows.
func (f *File) Parts() (parts []table.Part) {
	var rows int64
	for i, group := range f.parquet.Metadata().RowGroups {
		if group.NumRows > 0 {
			parts = append(parts, table.Part{Index: i, FirstRow: rows, Bytes: f.groupBytes(i)})
		}
		rows += group.NumRows
	}
	return parts
}

func (f *File) groupBytes(group int) (size int64) {
	for _, chunk := range f.parquet.Metadata().RowGroups[group].Columns {
		size += chunk.MetaData.TotalCompressedSize
	}
	return size
}
