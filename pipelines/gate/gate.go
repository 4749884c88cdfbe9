// Package gate turns scores into a pass or a failure, so that a scheduled job can stop before others
// join a poor table.
package gate

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/walkbeam/walkbeam/io/fault"
)

// Minimums is the least value that each named score may have. A pointer to it is a flag's value.
type Minimums map[string]float64

// Set adds minimums written as "micro_f1=0.35", several with commas between.
func (m *Minimums) Set(text string) error {
	for one := range strings.SplitSeq(text, ",") {
		name, number, _ := strings.Cut(one, "=")
		name = strings.ToLower(strings.TrimSpace(name))
		least, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if name == "" || err != nil || math.IsNaN(least) || math.IsInf(least, 0) {
			return fault.Usage.Errorf("%q is not SCORE=VALUE, such as micro_f1=0.35", one)
		}
		if *m == nil {
			*m = Minimums{}
		}
		if before, ok := (*m)[name]; !ok || least > before {
			(*m)[name] = least
		}
	}
	return nil
}

// String returns the minimums as Set reads them.
func (m Minimums) String() string {
	var all []string
	for _, name := range m.names() {
		all = append(all, fmt.Sprintf("%s=%g", name, m[name]))
	}
	return strings.Join(all, ",")
}

// Type names the form of the flag's value.
func (Minimums) Type() string { return "score=value" }

func (m Minimums) names() []string { return slices.Sorted(maps.Keys(m)) }

// Validate reports a minimum for a score that is not among those that a job will give. Call it
// before the job's long part.
func (m Minimums) Validate(scores ...string) error {
	for _, name := range m.names() {
		if !slices.Contains(scores, name) {
			return fault.Usage.Errorf("--min has no score %q here; it has %s", name, strings.Join(scores, ", "))
		}
	}
	return nil
}

// Check returns an error of kind [fault.Quality] that names each score below its minimum. A score
// that is not a number is below any.
func (m Minimums) Check(scores map[string]float64) error {
	if err := m.Validate(slices.Sorted(maps.Keys(scores))...); err != nil {
		return err
	}
	var failures []string
	for _, name := range m.names() {
		if score := scores[name]; !(score >= m[name]) {
			failures = append(failures, fmt.Sprintf("%s is %.6g, below the minimum of %g", name, score, m[name]))
		}
	}
	if len(failures) > 0 {
		return fault.Quality.Errorf("%s", strings.Join(failures, "; "))
	}
	return nil
}
