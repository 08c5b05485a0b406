// Package conformance holds the tests that every back end must pass, with brute-force float64 references.
package conformance

import (
	"maps"
	"slices"
	"testing"

	"gofilters/gofilters/plan"
)

// suites holds the tests by name. Each file registers its own.
var suites = map[string]func(*testing.T, plan.Backend){}

// Run tests every type of operation on the back end b, with host arrays.
func Run(t *testing.T, b plan.Backend) { RunOnly(t, b, slices.Sorted(maps.Keys(suites))...) }

// RunOnly runs the tests with the given names.
func RunOnly(t *testing.T, b plan.Backend, names ...string) {
	for _, name := range names {
		t.Run(name, func(t *testing.T) { suites[name](t, b) })
	}
}
