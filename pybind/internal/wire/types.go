package wire

// Type converts values to T.
type Type[T any] struct {
	// Description completes the error message "NAME must be".
	Description string
	// Convert reports whether the value has this type.
	Convert func(Value) (T, bool)
}

// The types of scalar arguments.
var (
	Int           = Type[int]{"an integer", Value.ToInt}
	Float         = Type[float64]{"a real number", Value.ToFloat}
	Complex       = Type[complex128]{"a number", Value.ToComplex}
	String        = Type[string]{"a string", Value.ToString}
	Bool          = Type[bool]{"True or False", Value.ToBool}
	OptionalInt   = newOptionalType(Int)
	OptionalFloat = newOptionalType(Float)
)

// newOptionalType returns the type that converts None to nil, and otherwise a value of type t.
func newOptionalType[T any](t Type[T]) Type[*T] {
	return Type[*T]{t.Description + " or None", func(v Value) (*T, bool) {
		if v.IsNone() {
			return nil, true
		}
		x, ok := t.Convert(v)
		return &x, ok
	}}
}

// ConvertList converts a sequence whose items have type t. If it succeeds, the slice is not nil.
func (t Type[T]) ConvertList(v Value) ([]T, bool) {
	if !v.IsSequence() {
		return nil, false
	}
	items := make([]T, v.Len())
	for i := range items {
		var ok bool
		if items[i], ok = t.Convert(v.Pop()); !ok {
			return nil, false
		}
	}
	return items, true
}
