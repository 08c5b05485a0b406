// Package simd holds the inner loops of the CPU back end, each as AVX-512 assembly, AVX2 assembly and a portable Go
// fallback.
//
// The routines take raw pointers and validate nothing. The program in gen generates the assembly.
package simd

import (
	"os"
	"slices"
)

// Level is an instruction set.
type Level int

// The instruction sets, in order of increasing vector width.
const (
	Portable Level = iota
	AVX2
	AVX512
)

var levelNames = []string{"portable", "avx2", "avx512"}

func (l Level) String() string { return levelNames[l] }

// DetectLevel returns the widest instruction set that the processor supports, limited by GOFILTERS_SIMD if that names a
// level.
func DetectLevel() Level {
	if index := slices.Index(levelNames, os.Getenv("GOFILTERS_SIMD")); index >= 0 {
		return min(Level(index), detectHardwareLevel())
	}
	return detectHardwareLevel()
}

// Float is a floating-point compute type.
type Float interface{ float32 | float64 }
