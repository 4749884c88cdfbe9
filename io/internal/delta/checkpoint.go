package delta

import (
	"context"
	"slices"

	"github.com/walkbeam/walkbeam/io/internal/parquetfile"
	"github.com/walkbeam/walkbeam/io/table"
)

// readCheckpoint reads a checkpoint or sidecar in Parquet. Its removals are only there for clean-up.
func readCheckpoint(ctx context.Context, path string, withStats bool) (actions []action, err error) {
	f, err := parquetfile.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	for _, part := range f.Parts() {
		g := &group{file: f, part: part}
		actions = append(actions, g.adds(withStats)...)
		if actions = append(actions, g.others()...); g.err != nil {
			return nil, g.err
		}
	}
	return actions, nil
}

// group reads the columns of a row group by name. One that the file lacks is all null.
type group struct {
	file *parquetfile.File
	part table.Part
	err  error
}

// column returns the nth leaf below a name: a map has its keys and then its values.
func (g *group) column(name string, nth int) (cells parquetfile.Cells) {
	columns := g.file.Columns()
	i := slices.IndexFunc(columns, func(c parquetfile.Column) bool { return c.Name == name })
	if i >= 0 && g.err == nil && i+nth < len(columns) && columns[i+nth].Name == name {
		cells, g.err = g.file.ReadCells(g.part, i+nth)
	}
	return cells
}

func (g *group) mapping(name string) func(row int) map[string]string {
	keys, values := g.column(name, 0), g.column(name, 1)
	return func(row int) map[string]string {
		entries, texts := map[string]string{}, values.Texts(row)
		for i, key := range keys.Texts(row) {
			if key != "" && i < len(texts) {
				entries[key] = texts[i]
			}
		}
		return entries
	}
}

func (g *group) adds(withStats bool) (actions []action) {
	paths, sizes, partitions := g.column("add.path", 0), g.column("add.size", 0), g.mapping("add.partitionValues")
	kinds, places := g.column("add.deletionVector.storageType", 0), g.column("add.deletionVector.pathOrInlineDv", 0)
	offsets, counts := g.column("add.deletionVector.offset", 0), g.column("add.deletionVector.cardinality", 0)
	var stats parquetfile.Cells
	if withStats {
		stats = g.column("add.stats", 0)
	}
	for row := range paths.Present() {
		added := &fileAction{Path: paths.Text(row), Size: sizes.Int(row), PartitionValues: partitions(row), Stats: stats.Text(row)}
		if kind := kinds.Text(row); kind != "" {
			added.DeletionVector = &vector{kind, places.Text(row), offsets.Int(row), counts.Int(row)}
		}
		actions = append(actions, action{Add: added})
	}
	return actions
}

func (g *group) others() (actions []action) {
	sidecars := g.column("sidecar.path", 0)
	for row := range sidecars.Present() {
		actions = append(actions, action{Sidecar: &fileAction{Path: sidecars.Text(row)}})
	}
	isEmpty := func(text string) bool { return text == "" } // As an empty list reads.
	versions := g.column("protocol.minReaderVersion", 0)
	for row := range versions.Present() {
		features := slices.DeleteFunc(g.column("protocol.readerFeatures", 0).Texts(row), isEmpty)
		actions = append(actions, action{Protocol: &protocol{versions.Int(row), features}})
	}
	schemas := g.column("metaData.schemaString", 0)
	for row := range schemas.Present() {
		m := &metadata{SchemaString: schemas.Text(row), Configuration: g.mapping("metaData.configuration")(row)}
		m.Format.Provider = g.column("metaData.format.provider", 0).Text(row)
		m.PartitionColumns = slices.DeleteFunc(g.column("metaData.partitionColumns", 0).Texts(row), isEmpty)
		actions = append(actions, action{MetaData: m})
	}
	return actions
}
