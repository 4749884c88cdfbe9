package ids_test

import (
	"context"
	"fmt"

	"github.com/walkbeam/walkbeam/model/ids"
)

func ExampleNumber() {
	ctx := context.Background()
	distinct, numbers, _ := ids.Number(ctx, []ids.Column{ids.Strings("z", "a", "z")})
	fmt.Println(distinct.Text(0), distinct.Text(1), numbers[0])
	// Output: a z [1 0 1]
}
