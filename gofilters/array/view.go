// Package array describes N-dimensional strided arrays in host or GPU memory. It owns no memory.
package array

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"
)

// Device identifies the memory that holds an array.
type Device int

// Host is the CPU's memory.
const Host Device = 0

// CUDA returns the device for the GPU with the given ordinal.
func CUDA(ordinal int) Device { return Device(ordinal + 1) }

// Ordinal returns a GPU's ordinal, and -1 for Host.
func (d Device) Ordinal() int { return int(d) - 1 }

func (d Device) String() string {
	if d == Host {
		return "cpu"
	}
	return fmt.Sprintf("cuda:%d", d.Ordinal())
}

// View is a strided array. Methods that return a View share its samples and leave the receiver unchanged.
type View struct {
	Data    unsafe.Pointer // the sample whose indices are all zero
	DType   DType
	Shape   []int
	Strides []int // in bytes; they may be negative or zero
	Device  Device
}

// Of views data as a row-major array. It panics if shape does not have exactly len(data) samples.
func Of[T Element](data []T, shape ...int) View {
	v := Dense(unsafe.Pointer(unsafe.SliceData(data)), TypeOf[T](), Host, shape...)
	if v.Size() != len(data) || slices.ContainsFunc(shape, func(n int) bool { return n < 0 }) {
		panic(fmt.Sprintf("array: %d samples do not have shape %s", len(data), FormatShape(shape)))
	}
	return v
}

// Dense views the memory at data as a row-major array.
func Dense(data unsafe.Pointer, dtype DType, device Device, shape ...int) View {
	strides := make([]int, len(shape))
	step := dtype.Size()
	for axis, n := range slices.Backward(shape) {
		strides[axis] = step
		step *= n
	}
	return View{data, dtype, shape, strides, device}
}

// Rank returns the number of axes.
func (v View) Rank() int { return len(v.Shape) }

// Size returns the number of samples.
func (v View) Size() int { return Product(v.Shape) }

// Bytes returns the size of a contiguous copy.
func (v View) Bytes() int { return v.Size() * v.DType.Size() }

// Product returns the product of the extents in shape.
func Product(shape []int) int {
	size := 1
	for _, n := range shape {
		size *= n
	}
	return size
}

// FormatShape formats shape as a Python tuple.
func FormatShape(shape []int) string {
	text := strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ")
	if len(shape) == 1 {
		text += ","
	}
	return "(" + text + ")"
}

// Slice returns the view of the indices [start, stop) along axis.
func (v View) Slice(axis, start, stop int) View {
	v.Shape = slices.Clone(v.Shape)
	v.Shape[axis] = stop - start
	if stop > start {
		v.Data = unsafe.Add(v.Data, start*v.Strides[axis])
	}
	return v
}

// Region returns the view of the given shape whose first sample has the indices start.
func (v View) Region(start, shape []int) View {
	offset := 0
	for axis, index := range start {
		offset += index * v.Strides[axis]
	}
	v.Data, v.Shape = unsafe.Add(v.Data, offset), shape
	return v
}

// Transpose returns the view whose axis i is axis order[i] of v.
func (v View) Transpose(order []int) View {
	shape, strides := make([]int, len(order)), make([]int, len(order))
	for i, axis := range order {
		shape[i], strides[i] = v.Shape[axis], v.Strides[axis]
	}
	v.Shape, v.Strides = shape, strides
	return v
}

// Part returns the real (0) or imaginary (1) parts of a complex array. Part 0 of a real array is the array.
func (v View) Part(part int) View {
	v.DType = v.DType.Real()
	v.Data = unsafe.Add(v.Data, part*v.DType.Size())
	return v
}

// Parts views a complex array as a real one with a last axis of two.
func (v View) Parts() View {
	v.DType = v.DType.Real()
	v.Shape = append(slices.Clip(v.Shape), 2)
	v.Strides = append(slices.Clip(v.Strides), v.DType.Size())
	return v
}

// Overlaps reports whether the address ranges of v and w intersect. Interleaved arrays count as overlapping.
func (v View) Overlaps(w View) bool {
	vLow, vHigh := v.getAddressRange()
	wLow, wHigh := w.getAddressRange()
	return v.Device == w.Device && vLow < wHigh && wLow < vHigh
}

func (v View) getAddressRange() (low, high int) {
	low = int(uintptr(v.Data))
	high = low + v.DType.Size()
	for axis, n := range v.Shape {
		if n == 0 {
			return 0, 0
		}
		offset := (n - 1) * v.Strides[axis]
		low, high = low+min(offset, 0), high+max(offset, 0)
	}
	return low, high
}

// AsBytes views values, which must hold no Go pointers, as bytes.
func AsBytes[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
}
