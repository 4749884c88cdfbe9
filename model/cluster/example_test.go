package cluster_test

import (
	"context"
	"fmt"

	"github.com/walkbeam/walkbeam/model/cluster"
	"github.com/walkbeam/walkbeam/model/matrix"
)

func ExampleKMeans() {
	vectors := matrix.New(4, 2)
	for i, row := range [][]float32{{1, 0}, {0.9, 0.1}, {1, 0.1}, {0, 1}} {
		copy(vectors.Row(i), row)
	}
	found, _ := cluster.KMeans(context.Background(), vectors, matrix.Every(4), 2, 1)
	fmt.Println(found.Sizes[found.Clusters[0]], found.Sizes[found.Clusters[3]])
	// Output: 3 1
}
