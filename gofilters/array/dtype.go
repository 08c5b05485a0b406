package array

// DType is the type of an array's samples, in native byte order.
type DType uint8

// The sample types. The Python package numbers them in the same order.
const (
	Bool DType = iota
	Int8
	Uint8
	Int16
	Uint16
	Int32
	Uint32
	Int64
	Uint64
	Float16
	Float32
	Float64
	Complex64
	Complex128

	// DTypeCount is the number of sample types.
	DTypeCount = iota
)

var dtypes = [DTypeCount]struct {
	name string
	size int
}{
	{"bool", 1}, {"int8", 1}, {"uint8", 1}, {"int16", 2}, {"uint16", 2}, {"int32", 4}, {"uint32", 4},
	{"int64", 8}, {"uint64", 8}, {"float16", 2}, {"float32", 4}, {"float64", 8}, {"complex64", 8}, {"complex128", 16},
}

// String returns NumPy's name for the type.
func (d DType) String() string { return dtypes[d].name }

// Size returns the bytes in one sample.
func (d DType) Size() int { return dtypes[d].size }

// IsExact reports whether the type is bool or an integer.
func (d DType) IsExact() bool { return d < Float16 }

// IsComplex reports whether a sample is a pair of floats.
func (d DType) IsComplex() bool { return d >= Complex64 }

// Real returns the dtype of the real part of a complex dtype, and any other dtype unchanged.
func (d DType) Real() DType {
	if d.IsComplex() {
		return d - Complex64 + Float32
	}
	return d
}

// Complex returns the dtype whose parts have the dtype d, which must be Float32 or Float64.
func (d DType) Complex() DType { return d - Float32 + Complex64 }

// ComputeDType returns Float32 if it represents every value of the dtype, or of its parts, and otherwise Float64.
func (d DType) ComputeDType() DType {
	if d.Size() <= 2 || d.Real() == Float32 {
		return Float32
	}
	return Float64
}

// Element lists the Go types that have a DType.
type Element interface {
	bool | int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | Half | float32 | float64 |
		complex64 | complex128
}

// TypeOf returns the DType of T.
func TypeOf[T Element]() DType {
	zeros := [DTypeCount]any{
		false, int8(0), uint8(0), int16(0), uint16(0), int32(0), uint32(0), int64(0), uint64(0), Half(0),
		float32(0), float64(0), complex64(0), complex128(0),
	}
	for d, zero := range zeros {
		if _, ok := zero.(T); ok {
			return DType(d)
		}
	}
	panic("array: Element and DType disagree")
}
