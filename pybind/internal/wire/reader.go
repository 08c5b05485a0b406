package wire

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"gofilters/gofilters/fault"
)

// Reader reads the arguments of a request in order, and checks their types. The Go API checks their ranges.
//
// It keeps the first error for Err and Finish, so that callers need not check each read. The parameter name of each
// method is the argument's name in Python, for error messages and for the trace.
type Reader struct {
	rest  Value
	err   error
	trace []TraceEntry // nil unless StartTrace was called
}

// TraceEntry is an argument that has been read.
type TraceEntry struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// NewReader returns a reader of the items of request, which it parses as they are read. If request does not begin with
// a tuple, the reader has a fault.Type error.
func NewReader(request []byte) Reader {
	if len(request) < intBytes || request[0] != tagTuple {
		return Reader{err: fault.Type.Errorf("the request is not a marshalled tuple")}
	}
	itemCount := min(int(binary.LittleEndian.Uint32(request[1:])), len(request))
	return Reader{rest: Value{tagTuple, itemCount, request[intBytes:]}}
}

// Err returns the first error, or nil.
func (r *Reader) Err() error { return r.err }

// SetError records err, unless it is nil or there is an earlier error.
func (r *Reader) SetError(err error) { r.err = cmp.Or(r.err, err) }

// SetTypeError records that the argument name has the value actual instead of the type that expected describes.
func (r *Reader) SetTypeError(name, expected string, actual Value) {
	r.SetError(fault.Type.Errorf("%s must be %s, got %v", name, expected, actual))
}

// Finish returns the first error, or a fault.Type error if an argument has not been read.
func (r *Reader) Finish() error {
	if r.err == nil && len(r.rest.body) > 0 {
		r.err = fault.Type.Errorf("the request has unread arguments: %v", r.rest)
	}
	return r.err
}

// StartTrace makes r record the arguments that it reads from now on.
func (r *Reader) StartTrace() { r.trace = []TraceEntry{} }

// Trace returns the arguments that were read since StartTrace, or nil if that was not called.
func (r *Reader) Trace() []TraceEntry { return r.trace }

func (r *Reader) record(name string, v Value) {
	if r.trace != nil {
		r.trace = append(r.trace, TraceEntry{name, v.String()})
	}
}

// ReadValue reads an argument without converting it.
func (r *Reader) ReadValue(name string) Value {
	v := r.rest.Pop()
	r.record(name, v)
	return v
}

// SkipNone reads the next argument if it is None, and reports whether it was.
func (r *Reader) SkipNone(name string) bool {
	if len(r.rest.body) == 0 || r.rest.body[0] != tagNone {
		return false
	}
	r.ReadValue(name)
	return true
}

// ReadScalar reads an argument of type t.
func (r *Reader) ReadScalar[T any](name string, t Type[T]) T {
	v := r.rest.Pop()
	r.record(name, v)
	x, ok := t.Convert(v)
	if !ok {
		r.SetTypeError(name, t.Description, v)
	}
	return x
}

// ReadChoice reads a string that must be one of choices, and returns its index, or 0 after an error.
func (r *Reader) ReadChoice(name string, choices ...string) int {
	choice := r.ReadScalar(name, String)
	index := slices.Index(choices, choice)
	if index < 0 {
		r.SetError(fault.Value.Errorf(`%s must be one of "%s", got %q`, name, strings.Join(choices, `", "`), choice))
	}
	return max(index, 0)
}

// ReadList reads a sequence whose items have type t.
func (r *Reader) ReadList[T any](name string, t Type[T]) []T {
	return r.convertList(name, r.ReadValue(name), t)
}

// ReadRemaining reads all remaining arguments, which have type t, as one list.
func (r *Reader) ReadRemaining[T any](name string, t Type[T]) []T {
	v := r.rest
	r.rest = Value{}
	r.record(name, v)
	return r.convertList(name, v, t)
}

func (r *Reader) convertList[T any](name string, v Value, t Type[T]) []T {
	items, ok := t.ConvertList(v)
	if !ok {
		r.SetTypeError(name, "a one-dimensional sequence, each item "+t.Description, v)
	}
	return items
}

// ConvertScalarOrList converts v, the argument name, which is a sequence of values of type t or one such value.
func (r *Reader) ConvertScalarOrList[T any](name string, v Value, t Type[T]) (items []T, isList bool) {
	if items, ok := t.ConvertList(v); ok {
		return items, true
	}
	x, ok := t.Convert(v)
	if !ok {
		r.SetTypeError(name, t.Description+", or a sequence of such values", v)
	}
	return []T{x}, false
}
