package vectortable

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/matrix"
)

func random(rows, dim int) (matrix.Matrix, ids.Column) {
	m, numbers, rng := matrix.New(rows, dim), ids.Column{}, rand.New(rand.NewPCG(1, 2))
	for i := range rows {
		for j := range dim {
			m.Row(i)[j] = float32(rng.NormFloat64())
		}
		numbers.Ints = append(numbers.Ints, int64(rows-3*i))
	}
	return m, numbers
}

func store[Row any](t testing.TB, dir, name string, rows []Row, options ...parquet.WriterOption) string {
	t.Helper()
	if err := parquet.WriteFile(filepath.Join(dir, name), rows, options...); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestRoundTripOverFiles(t *testing.T) {
	vectors, numbers := random(3000, 37)
	text := numbers.AsStrings()
	for _, nodes := range []ids.Column{numbers, text, numbers.WithNodeType("user", ids.Column{}), text.WithNodeType("a:b", ids.Column{})} {
		dir := t.TempDir()
		for name, span := range map[string][2]int{"0.parquet": {0, 1}, "1.parquet": {1, 1}, "2.parquet": {1, 3000}} {
			if err := Write(t.Context(), filepath.Join(dir, name), nodes.Slice(span[0], span[1]), vectors.Slice(span[0], span[1])); err != nil {
				t.Fatal(err)
			}
		}
		got, err := Read(t.Context(), dir)
		if err != nil || !reflect.DeepEqual(got.Matrix, vectors) || got.IDs.IDType() != nodes.IDType() ||
			got.IDs.Text(2999) != nodes.Text(2999) {
			t.Errorf("%s: %v", nodes.Text(0), err)
		}
	}
}

func TestOtherWritersLayouts(t *testing.T) {
	type doubles struct {
		Note      string    `parquet:"note"`
		Embedding []float64 `parquet:"Embedding,list"`
		ID        int32     `parquet:"ID"`
	}
	var rows []doubles
	for i := range 500 {
		rows = append(rows, doubles{ID: int32(i), Embedding: []float64{float64(i), 0.5, -1}})
	}
	for _, encoding := range []parquet.WriterOption{parquet.DataPageVersion(1), parquet.DefaultEncodingFor(parquet.Double, &parquet.RLEDictionary)} {
		got, err := Read(t.Context(), store(t, t.TempDir(), "x.parquet", rows, encoding, parquet.MaxRowsPerRowGroup(170), parquet.PageBufferSize(100)))
		if err != nil || got.IDs.Ints[499] != 499 || !slices.Equal(got.Matrix.Row(499), []float32{499, 0.5, -1}) {
			t.Error(err)
		}
	}
}

func TestBadTablesAreRefused(t *testing.T) {
	type rows = []row[string]
	nan, inf := float32(math.NaN()), float32(math.Inf(-1))
	table := func(r rows) string { return store(t, t.TempDir(), "x.parquet", r) }
	for _, c := range []struct {
		dir    string
		kind   fault.Kind
		phrase string
	}{
		{table(nil), fault.NoInput, "no rows"},
		{table(rows{{"a", []float32{1}}, {"b", []float32{1, 2}}}), fault.BadData, "one length"},
		{table(rows{{"a", []float32{1}}, {"b", []float32{1, 2, 3}}}), fault.BadData, "one length"},
		{table(rows{{"a", []float32{1, 2, 3}}, {"b", []float32{1}}}), fault.BadData, "one length"},
		{table(rows{{"a", []float32{1}}, {"b", nil}}), fault.BadData, "one length"},
		{store(t, table(rows{{"a", []float32{1}}}), "y.parquet", rows{{"b", []float32{1, 2}}}), fault.BadData, "y.parquet"},
		{table(rows{{"a", []float32{1, 2}}, {"b", []float32{1, nan}}}), fault.BadData, `"b"`},
		{table(rows{{"a", []float32{inf, math.MaxFloat32}}}), fault.BadData, "finite"},
		{table(rows{{"a", []float32{1}}, {"", []float32{1}}}), fault.BadData, "row 2"},
		{store(t, t.TempDir(), "x.parquet", []struct{ ID int64 }{{1}}), fault.BadData, "needs the columns"},
	} {
		if _, err := Read(t.Context(), c.dir); fault.KindOf(err) != c.kind || !strings.Contains(err.Error(), c.phrase) {
			t.Errorf("%v, want %s with %q", err, c.kind, c.phrase)
		}
	}
}

func FuzzRead(f *testing.F) {
	valid, err := os.ReadFile(filepath.Join(store(f, f.TempDir(), "x", []row[int64]{{1, []float32{1, 2}}, {2, []float32{3, 4}}}), "x"))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(valid)
	f.Fuzz(func(t *testing.T, content []byte) {
		path := filepath.Join(t.TempDir(), "x.parquet")
		if err := os.WriteFile(path, content, 0o666); err != nil {
			t.Fatal(err)
		}
		if got, err := Read(t.Context(), path); err == nil && (got.IDs.Len() != got.Matrix.Rows() ||
			!(matrix.Length(got.Matrix.Values) < math.Inf(1))) {
			t.Errorf("%d ids for %v", got.IDs.Len(), got.Matrix)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	vectors, numbers := random(100_000, 128)
	path := filepath.Join(b.TempDir(), "x.parquet")
	if err := Write(b.Context(), path, numbers, vectors); err != nil {
		b.Fatal(err)
	}
	b.SetBytes(4 * int64(len(vectors.Values)))
	for b.Loop() {
		_, _ = Read(b.Context(), path)
	}
}
