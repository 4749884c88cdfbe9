package runner

import (
	"flag"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/io/fault"
)

// beamOptions guards Beam's job options, which are global flags.
var beamOptions sync.Mutex

// withOptions runs launch with those of some options set that are flags of Beam's Go SDK. It is given the others.
func withOptions(options map[string]string, launch func(others map[string]string) error) error {
	beamOptions.Lock()
	defer beamOptions.Unlock()
	others := map[string]string{}
	for name, value := range options {
		known := flag.Lookup(name)
		if known == nil {
			others[name] = value
			continue
		}
		defer func(old string) {
			_ = known.Value.Set(old) // It had that value.
			beam.PipelineOptions.Set(name, old)
		}(known.Value.String())
		if err := known.Value.Set(value); err != nil {
			return fault.Usage.Errorf("--beam %s=%s: %w", name, value, err)
		}
		beam.PipelineOptions.Set(name, value)
	}
	return launch(others)
}
