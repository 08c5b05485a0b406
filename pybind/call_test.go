package main

import (
	"testing"

	"gofilters/gofilters/array"
	"gofilters/pybind/internal/wire/wiretest"
)

// BenchmarkSmallCall measures the fixed cost of a request, with an 8 x 8 Gaussian filter on the default device.
func BenchmarkSmallCall(b *testing.B) {
	newView := func() []any { return newGuardedView(b, array.Float32, []byte{7, 7}, []byte{8, 0, 1, 0}, false) }
	request := wiretest.Marshal([]any{
		"gaussian_filter", nil, nil, nil, 0, newView(), newView(), nil, "reflect", 0.0, 1, 4.0, nil, nil, 0, "propagate",
	})
	b.ReportAllocs()
	for b.Loop() {
		if _, err := handleRequest(request); err != nil {
			b.Fatal(err)
		}
	}
}
