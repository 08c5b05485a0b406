// Package fault classifies the library's errors into the kinds that a caller can handle.
//
// Test an error with errors.Is(err, fault.Memory).
package fault

import "fmt"

// Kind is a class of failure.
type Kind string

const (
	// Value is an argument whose value is out of range. Nothing has been written.
	Value Kind = "bad value"
	// Type is an argument or array of the wrong type. Nothing has been written.
	Type Kind = "bad type"
	// Memory is a failed allocation of host or GPU memory. Later calls can succeed.
	Memory Kind = "out of memory"
	// Unavailable is a GPU, driver or CUDA library that is missing or unusable. Nothing has been written.
	Unavailable Kind = "device unavailable"
)

func (k Kind) Error() string { return string(k) }

// Errorf returns an error of this kind whose text is the formatted message alone.
func (k Kind) Errorf(format string, args ...any) error {
	return &kindError{k, fmt.Sprintf(format, args...)}
}

type kindError struct {
	kind    Kind
	message string
}

func (e *kindError) Error() string { return e.message }
func (e *kindError) Unwrap() error { return e.kind }
