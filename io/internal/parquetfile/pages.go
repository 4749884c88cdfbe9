package parquetfile

import (
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/walkbeam/walkbeam/io/table"
)

// Page is the values of one page, without its nulls.
type Page struct {
	// Values holds the values or, if Indexes is not nil, the dictionary that they index. All pages
	// of a row group that have a dictionary have the same.
	Values  table.Column
	Indexes []int32

	// Entries counts values, nulls and empty lists. Each has its levels, where the column has any.
	Entries                int
	Repetition, Definition []byte
	EntryLevel, ValueLevel byte // Of definition. From the first up to the second is a null in a list.
	HasNulls               bool
}

// Pages reads one column of one row group.
type Pages struct {
	file       *File
	leaf       leaf
	pages      parquet.Pages
	left       int64 // Entries.
	held       parquet.Page
	dictionary *table.Column
	scratch    table.Column
}

// Pages starts to read a column of a part. Close the result.
func (f *File) Pages(part table.Part, column int) (*Pages, error) {
	p := &Pages{file: f}
	return p, f.guard(func() error {
		chunk := f.parquet.RowGroups()[part.Index].ColumnChunks()[column].(*parquet.FileColumnChunk)
		checked := newHeaderCheck(f.stored, f.stored.Size(), &f.parquet.Metadata().RowGroups[part.Index].Columns[column].MetaData)
		p.leaf, p.pages, p.left = f.leaves[column], chunk.PagesFrom(checked), chunk.NumValues()
		return nil
	})
}

// Next returns the next page, which is valid until the next call, or nil after the last.
func (p *Pages) Next() (page *Page, err error) {
	err = p.file.guard(func() (err error) {
		p.release()
		if p.held, err = p.pages.ReadPage(); errors.Is(err, io.EOF) && p.left == 0 {
			return nil
		} else if err != nil {
			return err
		}
		p.left -= p.held.NumValues()
		page, err = p.decode()
		return err
	})
	return page, err
}

func (p *Pages) decode() (*Page, error) {
	page := &Page{
		Entries: int(p.held.NumValues()), Repetition: p.held.RepetitionLevels(), Definition: p.held.DefinitionLevels(),
		EntryLevel: p.leaf.entryLevel, ValueLevel: p.leaf.maxDefinition, HasNulls: p.held.NumNulls() > 0,
	}
	var count int
	if dictionary := p.held.Dictionary(); dictionary != nil {
		if p.dictionary == nil {
			values := p.leaf.convert(dictionary.Page().Data(), dictionary.Len(), new(table.Column))
			p.dictionary = &values
		}
		data := p.held.Data()
		page.Values, page.Indexes = *p.dictionary, data.Int32()
		var highest uint32
		for _, index := range page.Indexes {
			highest = max(highest, uint32(index))
		}
		if count = len(page.Indexes); count == 0 {
			page.Indexes = []int32{}
		} else if int(highest) >= dictionary.Len() {
			return nil, errors.New("an index lies outside its dictionary")
		}
	} else {
		page.Values = p.leaf.convert(p.held.Data(), page.Entries-int(p.held.NumNulls()), &p.scratch)
		count = max(page.Values.Len(), len(page.Values.Floats))
	}
	if count != page.Entries-int(p.held.NumNulls()) || page.HasNulls && len(page.Definition) != page.Entries ||
		p.leaf.Lists > 0 && len(page.Repetition) != page.Entries {
		return nil, errors.New("a page has another number of values than it declares")
	}
	return page, nil
}

func (p *Pages) release() {
	if p.held != nil {
		parquet.Release(p.held)
		p.held = nil
	}
}

// Close gives back the reader's buffers.
func (p *Pages) Close() error {
	p.release()
	return p.pages.Close()
}
