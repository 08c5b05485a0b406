package main

import (
	"encoding/binary"
	"errors"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/internal/intmath"
	"gofilters/pybind/internal/wire"
	"gofilters/pybind/internal/wire/wiretest"
)

// newGuardedView returns the view tuple of an array whose first byte, or last byte if isAtEnd, is adjacent to a guard
// page. Each byte of extents determines the length of an axis, and each two bytes of layout determine a stride.
func newGuardedView(t testing.TB, dtype array.DType, extents, layout []byte, isAtEnd bool) []any {
	var shape, strides []any
	startOffset, endOffset := 0, dtype.Size()
	for axis, n := range extents {
		stride := dtype.Size()
		if 2*axis+1 < len(layout) {
			stride *= int(int16(binary.LittleEndian.Uint16(layout[2*axis:]))) % 2048
		}
		extent := 1 + int(n)%(200/len(extents)/len(extents))
		startOffset, endOffset = startOffset+min((extent-1)*stride, 0), endOffset+max((extent-1)*stride, 0)
		shape, strides = append(shape, extent), append(strides, stride)
	}
	pageSize, spanBytes := unix.Getpagesize(), endOffset-startOffset
	accessibleBytes := intmath.RoundUp(spanBytes, pageSize)
	memory, err := unix.Mmap(-1, 0, accessibleBytes+2*pageSize, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err == nil {
		err = unix.Mprotect(memory[pageSize:pageSize+accessibleBytes], unix.PROT_READ|unix.PROT_WRITE)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(memory) })
	address := int(uintptr(unsafe.Pointer(&memory[pageSize]))) - startOffset
	if isAtEnd {
		address += accessibleBytes - spanBytes
	}
	return []any{address, int(dtype), shape, strides, 0}
}

// fuzzedOperations lists operations whose only addresses are those of one input and one output, with valid options.
var fuzzedOperations = []struct {
	name    string
	options []any
}{
	{"gaussian_filter", []any{nil, "reflect", 0.0, 2.0, 4.0, nil, nil, 0, "omit"}},
	{"gaussian_laplace", []any{[]any{0}, "wrap", 0.0, 1.0, 4.0, 3, 0.5}},
	{"discrete_gaussian", []any{nil, "nearest", 0.0, 4.0, 1, nil, 0.01, 32}},
	{"uniform_filter", []any{nil, "constant", 1.5, 19, 2, "propagate"}},
	{"correlate1d", []any{-1, "mirror", 0.0, 0, 0, 1.0, 2.0, 1.0}},
	{"sobel", []any{nil, "constant", 1.0, 0}},
	{"recursive_gaussian", []any{nil, "reflect", 0.0, 3.0, 0, nil}},
	{"recursive_filter", []any{nil, "wrap", 0.0, "both", 1, []any{[]any{0.5}, []any{1.0, -0.5}}}},
	{"spline_filter", []any{nil, 3, "mirror"}},
	{"integral_image", []any{nil, 0}},
	{"local_threshold", []any{nil, "mirror", 0.0, 5, "niblack", nil, nil, 0.0}},
	{"laplace", []any{nil, "constant", 1.0, 0.5}},
}

// The bits of fuzzInput.flags.
const (
	flagGuardAtEnd = 1 << iota
	flagMemoryLimit
)

const fuzzedMemoryLimit = 120000

// fuzzInput is the input of FuzzCall.
type fuzzInput struct {
	operation, flags, inputType, outputType     byte
	extents, inputLayout, outputLayout, options []byte
}

// buildSeeds returns a valid call of each operation with each combination of flags.
func buildSeeds() (seeds []fuzzInput) {
	for i, operation := range fuzzedOperations {
		outputType, layout := array.Float32, []byte{50, 0, 1, 0}
		if operation.name == "local_threshold" {
			outputType = array.Bool
		}
		for flags := range byte(4) {
			seeds = append(seeds, fuzzInput{
				byte(i), flags, byte(array.Float32), byte(outputType),
				[]byte{49, 49}, layout, layout, wiretest.Marshal(operation.options...),
			})
		}
	}
	return seeds
}

func (in fuzzInput) getOperationName() string {
	return fuzzedOperations[int(in.operation)%len(fuzzedOperations)].name
}

func (in fuzzInput) sendRequest(t *testing.T) error {
	extents, isAtEnd := in.extents[:min(len(in.extents), 4)], in.flags&flagGuardAtEnd != 0
	var memoryLimit any
	if in.flags&flagMemoryLimit != 0 {
		memoryLimit = fuzzedMemoryLimit
	}
	items := []any{
		in.getOperationName(), "cpu", 1, memoryLimit, 0,
		newGuardedView(t, array.DType(in.inputType%array.DTypeCount), extents, in.inputLayout, isAtEnd),
		newGuardedView(t, array.DType(in.outputType%array.DTypeCount), extents, in.outputLayout, isAtEnd),
	}
	request, itemCount := wiretest.Marshal(items), len(items)
	for _, rest, ok := wire.Parse(in.options); ok; _, rest, ok = wire.Parse(rest) {
		itemCount++
	}
	binary.LittleEndian.PutUint32(request[1:], uint32(itemCount))
	_, err := handleRequest(append(request, in.options...))
	return err
}

// FuzzCall varies an operation's options, and its arrays' dtypes, shapes and strides. A seed must succeed, and any
// other call must succeed or return a fault.Kind error. An out-of-bounds access hits a guard page, and fails the test.
func FuzzCall(f *testing.F) {
	seeds := buildSeeds()
	for _, s := range seeds {
		f.Add(s.operation, s.flags, s.inputType, s.outputType, s.extents, s.inputLayout, s.outputLayout, s.options)
	}
	f.Fuzz(func(t *testing.T, operation, flags, inType, outType byte, extents, inLayout, outLayout, options []byte) {
		input := fuzzInput{operation, flags, inType, outType, extents, inLayout, outLayout, options}
		isSeed := slices.ContainsFunc(seeds, func(seed fuzzInput) bool { return reflect.DeepEqual(seed, input) })
		var kind fault.Kind
		if err := input.sendRequest(t); err != nil && (isSeed || !errors.As(err, &kind)) {
			t.Fatalf("%s: %v", input.getOperationName(), err)
		}
	})
}

func TestUnreadArgumentIsRejected(t *testing.T) {
	for _, input := range buildSeeds() {
		input.options = append(input.options, wiretest.Marshal("surplus")...)
		if err := input.sendRequest(t); !errors.Is(err, fault.Type) {
			t.Errorf("%s: got %v, expected a fault.Type error", input.getOperationName(), err)
		}
	}
}
