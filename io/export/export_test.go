package export

import (
	"bytes"
	"encoding/csv"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/vectortable"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/matrix"
)

func tableOf(nodes ids.Column) vectortable.Table {
	t := vectortable.Table{IDs: nodes, Matrix: matrix.New(nodes.Len(), 2)}
	for i := range nodes.Len() {
		copy(t.Matrix.Row(i), []float32{float32(i + 1), -0.5})
	}
	return t
}

func written(t *testing.T, name string, nodes ids.Column) (contents []string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	format, _ := Choose("", path)
	if err := Write(t.Context(), path, "", tableOf(nodes)); err != nil {
		t.Fatal(err)
	}
	for _, file := range Files(format, path) {
		content, _ := os.ReadFile(file)
		contents = append(contents, string(content))
	}
	return contents
}

func TestBytesOfEachFormat(t *testing.T) {
	plain := ids.Column{Ints: []int64{7, -1}}
	nodes := plain.WithNodeType("user", ids.Column{})
	const first, second = "\x00\x00\x80\x3f\x00\x00\x00\xbf", "\x00\x00\x00\x40\x00\x00\x00\xbf"
	for name, want := range map[string]string{
		"x.vec": "2 2\nuser:7 1 -0.5\nuser:-1 2 -0.5\n",
		"x.BIN": "2 2\nuser:7 " + first + "\nuser:-1 " + second + "\n",
		"x.csv": "id,type,v0,v1\n7,\"user\",1,-0.5\n-1,\"user\",2,-0.5\n",
	} {
		if got := written(t, name, nodes)[0]; got != want {
			t.Errorf("%s: %q", name, got)
		}
	}
	if got := written(t, "x.npy", nodes); got[0][127:] != "\n"+first+second || !strings.Contains(got[0], "(2, 2)") ||
		got[1] != "user:7\nuser:-1\n" {
		t.Errorf("%q", got)
	}
	reader, err := ipc.NewFileReader(bytes.NewReader([]byte(written(t, "x.arrow", nodes)[0])))
	if err != nil {
		t.Fatal(err)
	}
	batch, _ := reader.RecordBatch(0)
	if got, _ := batch.MarshalJSON(); !strings.Contains(string(got), `{"embedding":[2,-0.5],"id":-1,"type":"user"}`) {
		t.Errorf("%s", got)
	}
}

func TestManyRowsKeepTheirOrder(t *testing.T) {
	var nodes ids.Column
	for i := range int64(400_000) {
		nodes.Ints = append(nodes.Ints, i)
	}
	lines := strings.Fields(written(t, "x.npy", nodes)[1])
	for i := range nodes.Len() {
		if lines[i] != strconv.Itoa(i) {
			t.Fatalf("line %d is %s", i, lines[i])
		}
	}
}

func TestFormulasStayTextAndCanBeUndone(t *testing.T) {
	cells := map[string]string{
		"=1+1": "'=1+1", "+a": "'+a", "-a": "'-a", "@SUM(A1)": "'@SUM(A1)", " =1": "' =1", "\tx": "'\tx", "'=1": "''=1",
		"'s": "'s", "a;=1": "a;=1", `say "a,b"`: `say "a,b"`,
	}
	for id, want := range cells {
		text := written(t, "x.csv", ids.Strings(id))[0]
		rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		if err != nil || rows[1][0] != want || !strings.Contains(text, "\n\"") || formula.MatchString(want) != (want != id) {
			t.Errorf("%q is written as %q: %v", id, text, err)
		}
	}
}

func TestIDsThatAFormatCannotHoldAreRefusedByName(t *testing.T) {
	clash, inner := ids.Strings(), ids.Strings("b:c", "c")
	clash.AppendNode([]byte("a"), &inner, 0)
	clash.AppendNode([]byte("a:b"), &inner, 1)
	for _, c := range []struct {
		format Format
		nodes  ids.Column
		name   string
	}{
		{Word2Vec, ids.Strings("a", "New York"), `"New York"`},
		{Word2VecBinary, ids.Strings("a\tb"), `"a\tb"`},
		{NumPy, ids.Strings("New York", "a\nb"), `"a\nb"`},
		{NumPy, clash, `"a:b:c"`},
	} {
		dir := t.TempDir()
		err := Write(t.Context(), filepath.Join(dir, "x"), c.format, tableOf(c.nodes))
		if left, _ := os.ReadDir(dir); fault.KindOf(err) != fault.BadData || !strings.Contains(err.Error(), c.name) || len(left) > 0 {
			t.Errorf("%s: %v, and left %v", c.format, err, left)
		}
	}
}
