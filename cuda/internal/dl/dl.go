// Package dl loads shared libraries at run time and calls their functions, so that nothing links against CUDA.
package dl

/*
#cgo CFLAGS: -std=gnu2x
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef uintptr_t word;

// Every bound function takes at most 12 integers or pointers. On 64-bit Linux each is passed as one word, and the
// callee ignores those that it does not declare.
typedef struct { word at[12]; } words;

static word call_function(word f, words a) {
	return ((word (*)(word, word, word, word, word, word, word, word, word, word, word, word))f)(
		a.at[0], a.at[1], a.at[2], a.at[3], a.at[4], a.at[5], a.at[6], a.at[7], a.at[8], a.at[9], a.at[10], a.at[11]);
}

// dlerror is thread-local, so it is read in the same cgo call.
static void *open_library(const char *name, char **error) {
	void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
	if (!library) *error = strdup(dlerror());
	return library;
}

static const char *to_string(word address) { return (const char *)address; }
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"unsafe"
)

// Library is a shared library that stays loaded.
type Library struct {
	handle unsafe.Pointer
	name   string
}

// Open loads the first of names that can be loaded. If none can, it returns the error for names[0].
func Open(names ...string) (Library, error) {
	var firstErr error
	for _, name := range names {
		var message *C.char
		handle := C.open_library((*C.char)(CString(name)), &message)
		if handle != nil {
			return Library{handle, name}, nil
		}
		if firstErr == nil {
			firstErr = errors.New(C.GoString(message))
		}
		C.free(unsafe.Pointer(message))
	}
	return Library{}, firstErr
}

// Directories lists the directories that OpenToolkit searches first. Change it only before the first call.
var Directories []string

// OpenToolkit loads lib<name>.so.<version> from the CUDA toolkit. It searches Directories, the system loader's path,
// and then the standard toolkit locations. On failure it returns the system loader's error.
func OpenToolkit(name string, version int) (Library, error) {
	soname := fmt.Sprintf("lib%s.so.%d", name, version)
	for _, directory := range Directories {
		if library, err := Open(filepath.Join(directory, soname)); err == nil {
			return library, nil
		}
	}
	names := []string{soname}
	for _, root := range []string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH"), "/usr/local/cuda"} {
		if filepath.IsAbs(root) {
			names = append(names, filepath.Join(root, "lib64", soname))
		}
	}
	return Open(names...)
}

// Func is a C function whose arguments are integers or pointers.
type Func struct {
	Name    string
	address C.word
}

// Bind resolves each of funcs by its Name, and returns an error if a symbol is missing.
func (l Library) Bind(funcs ...*Func) error {
	for _, f := range funcs {
		if f.address = C.word(uintptr(C.dlsym(l.handle, (*C.char)(CString(f.Name))))); f.address == 0 {
			return fmt.Errorf("%s has no %s", l.name, f.Name)
		}
	}
	return nil
}

// BindNames sets the Name of each function to its key in funcs, and binds it.
func (l Library) BindNames(funcs map[string]*Func) error {
	for name, f := range funcs {
		f.Name = name
		if err := l.Bind(f); err != nil {
			return err
		}
	}
	return nil
}

// Call calls the function. An argument written as uintptr(pointer) in the call itself stays valid until it returns.
//
//go:uintptrescapes
func (f *Func) Call(args ...uintptr) uintptr {
	var w C.words
	for i, arg := range args {
		w.at[i] = C.word(arg)
	}
	return uintptr(C.call_function(f.address, w))
}

// CString returns a NUL-terminated copy of s, in Go memory.
func CString(s string) unsafe.Pointer { return unsafe.Pointer(&append([]byte(s), 0)[0]) }

// GoString copies the NUL-terminated string at address.
func GoString(address uintptr) string { return C.GoString(C.to_string(C.word(address))) }
