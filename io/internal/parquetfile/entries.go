package parquetfile

import "github.com/walkbeam/walkbeam/io/table"

// Entries returns how many values, nulls and empty lists a column has in a part, by the footer.
func (f *File) Entries(part table.Part, column int) (count int64, err error) {
	return count, f.guard(func() error {
		count = f.parquet.RowGroups()[part.Index].ColumnChunks()[column].NumValues()
		return nil
	})
}
