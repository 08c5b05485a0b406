// Package launchtest holds the helpers for the tests of GPU code.
package launchtest

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"testing"

	"gofilters/cuda/internal/launch"
	"gofilters/cuda/internal/nvrtc"
)

// SkipIfUnavailable skips the test if err is not nil, or fails it if the environment variable requirement is 1.
func SkipIfUnavailable(t testing.TB, requirement string, err error) {
	t.Helper()
	if err != nil && os.Getenv(requirement) == "1" {
		t.Fatal(err)
	}
	if err != nil {
		t.Skip(err)
	}
}

// OpenExecutor returns an executor for the first GPU. Without one it skips the test, or fails it if
// GOFILTERS_REQUIRE_GPU is 1.
func OpenExecutor(t testing.TB) launch.Executor {
	t.Helper()
	gpu, err := launch.OpenGPU(0)
	SkipIfUnavailable(t, "GOFILTERS_REQUIRE_GPU", err)
	return launch.Executor{GPU: gpu}
}

// SelectCompiler returns the result of nvrtc.Select. If that fails it skips the test, or fails it if
// GOFILTERS_REQUIRE_NVRTC is 1.
func SelectCompiler(t testing.TB, capability, driverVersion int) *nvrtc.Compiler {
	t.Helper()
	compiler, err := nvrtc.Select(capability, driverVersion)
	SkipIfUnavailable(t, "GOFILTERS_REQUIRE_NVRTC", err)
	return compiler
}

// Sample is a variant of a kernel to compile.
type Sample struct {
	name          string
	buildProgram  func() (nvrtc.Program, error)
	minCapability int
}

// NewSamples returns a Sample for each of variants.
func NewSamples[Variant comparable, Args any](k *launch.Kernel[Variant, Args], variants ...Variant) []Sample {
	samples := make([]Sample, len(variants))
	for i, v := range variants {
		samples[i] = Sample{name: fmt.Sprint(v), buildProgram: func() (nvrtc.Program, error) { return k.BuildProgram(v) }}
	}
	return samples
}

// RequireCapability sets the minimum compute capability for which samples are compiled, and returns them.
func RequireCapability(minCapability int, samples []Sample) []Sample {
	for i := range samples {
		samples[i].minCapability = minCapability
	}
	return samples
}

// CheckSources tests the CUDA C++ of a package. Each .cu file must have a sample, each enumerator must be in
// sources.Mirrors, and each sample must compile, which checks the mirrors. The samples should together cover all
// conditional code. Consecutive samples are compiled for different GPU generations.
func CheckSources(t *testing.T, sources *launch.Sources, sampleLists ...[]Sample) {
	capabilities, hasSample := []int{90, 75, 120, 70, 60}, map[string]bool{}
	for i, sample := range slices.Concat(sampleLists...) {
		program, err := sample.buildProgram()
		if err != nil {
			t.Fatal(err)
		}
		hasSample[program.Name+".cu"] = true
		t.Run(program.Name+sample.name, func(t *testing.T) {
			t.Parallel()
			capability := max(capabilities[i%len(capabilities)], sample.minCapability)
			if cubin, err := SelectCompiler(t, capability, 0).Compile(program, capability); err != nil || len(cubin) == 0 {
				t.Errorf("got %d bytes and error %v", len(cubin), err)
			}
		})
	}
	for _, name := range findFiles(t, sources, "*.cu") {
		if !hasSample[name] {
			t.Errorf("no sample compiles %s", name)
		}
	}
	checkMirrorsAreComplete(t, sources)
}

func findFiles(t *testing.T, sources *launch.Sources, pattern string) []string {
	names, err := fs.Glob(sources.Files, pattern)
	if err != nil {
		t.Fatal(err)
	}
	return names
}

var (
	commentPattern    = regexp.MustCompile(`//.*`)
	enumPattern       = regexp.MustCompile(`\benum\b[^{;]*(\{[^}]*\})`)
	enumeratorPattern = regexp.MustCompile(`[{,]\s*(\w+)`)
)

// checkMirrorsAreComplete fails the test if an enumerator has no mirror, or if Mirrors names a missing file.
func checkMirrorsAreComplete(t *testing.T, sources *launch.Sources) {
	names := findFiles(t, sources, "*.cu*")
	for name := range sources.Mirrors {
		if !slices.Contains(names, name) {
			t.Errorf("Mirrors has an entry for %s, which does not exist", name)
		}
	}
	for _, name := range names {
		text, err := fs.ReadFile(sources.Files, name)
		if err != nil {
			t.Fatal(err)
		}
		for _, enum := range enumPattern.FindAllSubmatch(commentPattern.ReplaceAll(text, nil), -1) {
			for _, enumerator := range enumeratorPattern.FindAllSubmatch(enum[1], -1) {
				if _, ok := sources.Mirrors[name][string(enumerator[1])]; !ok {
					t.Errorf("the enumerator %s of %s is not in Mirrors", enumerator[1], name)
				}
			}
		}
	}
}
