// Command pybind is the shared library behind the Python package. Build it with -buildmode=c-shared.
//
// Every call goes through gofilters_call, as one request: a tuple in version 2 of Python's marshal format, which
// Python writes in well under a microsecond. The tuple is (operation, device, threads, memory_limit, stream,
// the operation's arguments...). Package wire decodes it, and each family has a file of handlers, which read their
// operations' arguments and call package gofilters.
package main

/*
#cgo CFLAGS: -std=gnu2x
#include <stdlib.h>
*/
import "C"

import (
	"cmp"
	"encoding/json"
	"errors"
	"runtime/debug"
	"unsafe"

	"gofilters/cuda"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/stream"
)

func main() {}

// The live heap is small, so by default the garbage collector would run every thousand small calls.
func init() { debug.SetGCPercent(400) }

// gofilters_call handles a request of byteCount bytes. It returns NULL if the operation succeeds without a result, and
// otherwise a reply in JSON, which the caller must pass to gofilters_release.
//
//export gofilters_call
func gofilters_call(request *C.char, byteCount C.uint) *C.char {
	result, err := handleRequest(unsafe.Slice((*byte)(unsafe.Pointer(request)), byteCount))
	if err == nil && result == nil {
		return nil
	}
	return C.CString(encodeReply(result, err))
}

// gofilters_release frees a reply from gofilters_call.
//
//export gofilters_release
func gofilters_release(reply *C.char) { C.free(unsafe.Pointer(reply)) }

// gofilters_add_library_directory adds directory to the search path for the CUDA toolkit's libraries.
//
//export gofilters_add_library_directory
func gofilters_add_library_directory(directory *C.char) {
	cuda.AddLibraryDirectory(C.GoString(directory))
}

// reply holds a result, or the name of the Python exception to raise.
type reply struct {
	Result    any              `json:"result"`
	Exception string           `json:"exception"`
	Message   string           `json:"message"`
	Raised    *pythonException `json:"raised"` // by a signal handler or a callback
	// IsOutputIntact reports that the call failed before its first write.
	IsOutputIntact bool `json:"is_output_intact"`
}

var exceptionNames = map[fault.Kind]string{
	fault.Value: "ValueError", fault.Type: "TypeError", fault.Memory: "MemoryError",
}

func encodeReply(result any, callErr error) string {
	r := reply{Result: result}
	if callErr != nil {
		var kind fault.Kind
		errors.As(callErr, &kind)
		r = reply{Exception: cmp.Or(exceptionNames[kind], "RuntimeError"), Message: callErr.Error()}
		r.IsOutputIntact = kind != "" && !errors.Is(callErr, stream.ErrUnfinished)
		if errors.Is(callErr, errInaccessible) {
			r.Exception = "OSError"
		}
		if exception, ok := errors.AsType[pythonException](callErr); ok {
			r.Raised = &exception
		}
	}
	encoded, err := json.Marshal(r)
	if err != nil {
		return encodeReply(nil, err)
	}
	return string(encoded)
}
