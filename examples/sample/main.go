// Command sample prints a generated graph of friendships as CSV. Most friends share a hobby.
package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

const (
	members     = 250 // For each hobby.
	friends     = 6   // That each member names.
	withinHobby = 0.7
)

var hobbies = []string{"baking", "chess", "climbing", "gardening", "jazz", "pottery", "rowing", "theatre"}

func main() {
	rng := rand.New(rand.NewPCG(1, 2))
	var table strings.Builder
	table.WriteString("src,dst\n")
	for _, hobby := range hobbies {
		for i := range members * friends {
			other := hobby
			if rng.Float64() > withinHobby {
				other = hobbies[rng.IntN(len(hobbies))]
			}
			fmt.Fprintf(&table, "%s-%d,%s-%d\n", hobby, 1+i/friends, other, 1+rng.IntN(members))
		}
	}
	fmt.Print(table.String())
}
