package iceberg_test

import (
	"fmt"

	"github.com/walkbeam/walkbeam/io/iceberg"
)

func ExampleIsMetadataFile() {
	fmt.Println(iceberg.IsMetadataFile("s3://lake/edges/metadata/00002-1f.metadata.json"), iceberg.IsMetadataFile("edges.json"))
	// Output: true false
}
