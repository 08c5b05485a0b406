package launch_test

import (
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
	"unsafe"

	"gofilters/cuda/internal/launch"
	"gofilters/cuda/internal/launch/launchtest"
)

const (
	exampleHeader = `#pragma once
enum Rule { FIRST, SECOND };
constexpr float SCALE = 0.1;
struct Bounds { int low, high; };
struct Result { double sum; long count; };
`
	exampleSource = `#include "example.cuh"
struct Args {
  Result* dst;
  Bounds bounds[2];
  float gain;
  bool is_signed;
  double weights[3];
};
extern "C" __global__ void example(const Args a) {}
`
)

type (
	bounds struct{ Low, High int32 }
	result struct {
		Sum   float64
		Count int
	}
	exampleArgs struct {
		Dst      unsafe.Pointer
		Bounds   [2]bounds
		Gain     float32
		IsSigned bool
		Weights  [4]float64 `cuda:"buffer"`
	}
)

// compileExample compiles the example kernel after replacing oldText with newText in its C++.
func compileExample(t *testing.T, capability int, oldText, newText string) error {
	sources := &launch.Sources{
		Files: fstest.MapFS{
			"example.cuh": {Data: []byte(strings.Replace(exampleHeader, oldText, newText, 1))},
			"example.cu":  {Data: []byte(strings.Replace(exampleSource, oldText, newText, 1))},
		},
		Mirrors: map[string]launch.Mirrors{
			"example.cuh": {"FIRST": 0, "SECOND": 1, "SCALE": 0.1, "Result": reflect.TypeFor[result]()},
		},
	}
	program, err := launch.NewKernel[launch.NoVariant, exampleArgs](sources, "example").BuildProgram(launch.NoVariant{})
	if err != nil {
		t.Fatal(err)
	}
	_, err = launchtest.SelectCompiler(t, capability, 0).Compile(program, capability)
	return err
}

// Each capability selects a different major version of NVRTC.
var capabilities = []int{70, 90}

func TestMatchingMirrorsCompile(t *testing.T) {
	for _, capability := range capabilities {
		if err := compileExample(t, capability, "", ""); err != nil {
			t.Error(err)
		}
	}
}

func TestMismatchedMirrorsDoNotCompile(t *testing.T) {
	for _, c := range []struct{ name, oldText, newText, expectedMessage string }{
		{"enum order", "FIRST, SECOND", "SECOND, FIRST", "SECOND differs from Go"},
		{"constant", "0.1", "0.1000001", "SCALE differs from Go"},
		{"field size", "float gain", "double gain", "type of exampleArgs.Gain"},
		{"field kind", "float gain", "int gain", "type of exampleArgs.Gain"},
		{"pointer kind", "Result* dst", "long dst", "type of exampleArgs.Dst"},
		{"field name", "is_signed", "is_negative", "is_signed"},
		{"nested field order", "low, high", "high, low", "offset of exampleArgs.Bounds[].Low"},
		{"array length", "bounds[2]", "bounds[1]", "type of exampleArgs.Bounds"},
		{"field in padding", "bool is_signed", "bool is_signed, is_exact", "binding"},
		{"buffer overflow", "weights[3]", "weights[5]", "type of exampleArgs.Weights"},
		{"struct behind a pointer", "long count", "double count", "type of Result.Count"},
		{"parameter type", "const Args a", "const Result a", "dst"},
		{"parameter count", "const Args a", "const Args a, int b", "incomplete type"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, capability := range capabilities {
				err := compileExample(t, capability, c.oldText, c.newText)
				if err == nil || !strings.Contains(err.Error(), c.expectedMessage) {
					t.Errorf("capability %d: expected an error that contains %q, got %v", capability, c.expectedMessage, err)
				}
			}
		})
	}
}

func TestMirrorWithGoOnlyTypeIsRejected(t *testing.T) {
	type args struct{ Weights []float64 }
	_, err := launch.NewKernel[launch.NoVariant, args](launch.SharedSources, "copy").BuildProgram(launch.NoVariant{})
	if err == nil || !strings.Contains(err.Error(), "args.Weights has the type []float64") {
		t.Errorf("got error %v", err)
	}
}
