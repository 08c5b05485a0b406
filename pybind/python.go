package main

/*
#include <stdint.h>

// Functions of Python's stable C API, in the order of _PYTHON_FUNCTIONS in _core/loader.py.
typedef struct {
	int (*acquire_gil)(void);                                   // PyGILState_Ensure
	void (*release_gil)(int);                                   // PyGILState_Release
	int (*check_signals)(void);                                 // PyErr_CheckSignals
	void (*fetch_error)(uintptr_t *, uintptr_t *, uintptr_t *); // PyErr_Fetch
	uintptr_t (*call)(uintptr_t, const char *, ...);            // PyObject_CallFunction
	int (*is_true)(uintptr_t);                                  // PyObject_IsTrue
	void (*decref)(uintptr_t);                                  // Py_DecRef
} gofilters_python;

// If status is negative, the other fields hold the exception that Python has raised.
typedef struct { int status; uintptr_t type, value, traceback; } gofilters_result;

static inline gofilters_result finish_call(gofilters_python python, int state, int status) {
	gofilters_result result = {.status = status};
	if (status < 0) python.fetch_error(&result.type, &result.value, &result.traceback);
	python.release_gil(state);
	return result;
}

static inline gofilters_result check_signals(gofilters_python python) {
	int state = python.acquire_gil();
	return finish_call(python, state, python.check_signals());
}

static inline gofilters_result call_function(gofilters_python python, uintptr_t function, const char *argument) {
	int state = python.acquire_gil();
	uintptr_t object = python.call(function, "(y)", argument);
	int status = object ? python.is_true(object) : -1;
	python.decref(object);
	return finish_call(python, state, status);
}
*/
import "C"

import (
	"slices"
	"unsafe"
)

var python C.gofilters_python

// gofilters_set_python stores the addresses of the C API functions, since the library does not link against Python.
//
//export gofilters_set_python
func gofilters_set_python(functions *C.gofilters_python) { python = *functions }

// pythonException is an exception that Python has raised: the three arguments of PyErr_Restore.
type pythonException [3]uintptr

func (pythonException) Error() string { return "interrupted" }

func getException(result C.gofilters_result) error {
	if result.status >= 0 {
		return nil
	}
	return pythonException{uintptr(result._type), uintptr(result.value), uintptr(result.traceback)}
}

// runSignalHandlers runs Python's pending signal handlers, and returns their exception, if any. Call it on the main
// thread. It does nothing outside Python.
func runSignalHandlers() error {
	if python.acquire_gil == nil {
		return nil
	}
	return getException(C.check_signals(python))
}

// callPythonFunction calls the Python object at the address function with argument, which must contain no NUL, as
// bytes. It returns the truth value of the result, or the exception. It uses the C API because a ctypes callback would
// discard an exception that a signal handler raises on entry.
func callPythonFunction(function uintptr, argument []byte) (bool, error) {
	terminated := slices.Concat(argument, []byte{0})
	result := C.call_function(python, C.uintptr_t(function), (*C.char)(unsafe.Pointer(&terminated[0])))
	return result.status > 0, getException(result)
}
