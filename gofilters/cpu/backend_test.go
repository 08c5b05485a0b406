package cpu

import (
	"testing"

	"gofilters/gofilters/cpu/internal/cputest"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/internal/conformance"
)

func TestConformance(t *testing.T) {
	cputest.ForEachLevel(t, func(t *testing.T) { conformance.Run(t, Backend{Threads: 1 + 3*int(host.Level)}) })
}
