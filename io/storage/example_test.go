package storage_test

import (
	"fmt"

	"github.com/walkbeam/walkbeam/io/storage"
)

func ExampleJoin() {
	fmt.Println(storage.Join("s3://lake/graphs/", "out", "run.json"))
	fmt.Println(storage.Join("file:///data", "edges.csv"))
	// Output:
	// s3://lake/graphs/out/run.json
	// /data/edges.csv
}
