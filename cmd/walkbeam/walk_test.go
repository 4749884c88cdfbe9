package main

import (
	"reflect"
	"strings"
	"testing"
)

func TestTheNode2VecLaw(t *testing.T) {
	out := sample(t, csv(t, "t,v; t,a; v,a; v,b"), "-p", "2", "-q", "0.5")
	out.expectNext("t v", shares{"t": 1.0 / 7, "a": 2.0 / 7, "b": 4.0 / 7})
	out.expectNext("^ t v", shares{"t": 1.0 / 7, "a": 2.0 / 7, "b": 4.0 / 7})
	out.expectNext("^ v", shares{"t": 1.0 / 3, "a": 1.0 / 3, "b": 1.0 / 3})

	weighted := sample(t, csv(t, "t,v,1; t,a,1; v,a,1; v,b,3"), "-p", "2", "-q", "0.5")
	weighted.expectNext("t v", shares{"t": 1.0 / 15, "a": 2.0 / 15, "b": 12.0 / 15})
	weighted.expectNext("^ v", shares{"t": 0.2, "a": 0.2, "b": 0.6})
}

func TestDistanceRunsFromThePreviousNode(t *testing.T) {
	sample(t, csv(t, "t,v; v,t; v,a; v,b; t,a; b,t"), "--directed", "-p", "2", "-q", "0.5").
		expectNext("t v", shares{"t": 1.0 / 7, "a": 2.0 / 7, "b": 4.0 / 7})
}

func TestCountAndLengthOfWalks(t *testing.T) {
	triangle := []string{"walk", csv(t, "a,b; b,c; c,a"), "--walks", "5", "--length", "4"}
	walks := publish(t, append(triangle, "--threads", "1")...).walks()
	starts := map[string]int{}
	for _, walk := range walks {
		if starts[walk[0]]++; len(walk) != 4 || strings.Trim(strings.Join(walk, ""), "abc") != "" {
			t.Errorf("%q is not four of the nodes", walk)
		}
	}
	if !reflect.DeepEqual(starts, map[string]int{"a": 5, "b": 5, "c": 5}) {
		t.Errorf("walks start at %v", starts)
	}
	for _, threads := range []string{"2", "8"} {
		if again := publish(t, append(triangle, "--threads", threads)...).walks(); !reflect.DeepEqual(again, walks) {
			t.Errorf("%s threads give other walks", threads)
		}
	}
}

func TestWrongFlagsAreRefused(t *testing.T) {
	input := csv(t, "a,b")
	for flags, phrase := range map[string]string{
		"walk -p 0": "p must", "walk -p -1": "p must", "walk -p NaN": "p must",
		"walk -q 0": "q must", "walk -q -1": "q must", "walk -q NaN": "q must", "walk -q Inf": "q must",
		"walk --walks 0": "walks must", "walk --length 0": "length must", "walk --dim 8": "--dim",
		"embed --dim 0": "dim must", "embed --window 0": "window must", "embed --learning-rate NaN": "learning rate must",
		"embed --method svd": "method must", "embed --method deepwalk -p 2": "does not use", "embed --repeats mean": "repeats must",
		"embed --runner cloud": "runner must", "embed --threads -1": "threads must", "embed --header --no-header": "header",
		"embed --src-type user": "--dst-type", "train --walks 3": "--walks",
	} {
		refuse(t, 64, append(strings.Fields(flags), input), phrase)
	}
	try(t, "embed", input).expect(t, 64, "output")
	try(t, "imbed").expect(t, 64, "embed")
}
