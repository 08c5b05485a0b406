package main

// extern char **environ;
import "C"

import (
	"os"
	"strings"
	"time"
	"unsafe"

	"gofilters/gofilters/cpu"
	"gofilters/internal/hostmem"
)

// gofilters_initialize completes the loading of the library. Like every export, it first waits for the Go runtime.
//
//export gofilters_initialize
func gofilters_initialize() {
	importEnvironment()
	cpu.SelectInstructionSet()
	hostmem.CheckHeadroom = checkAddressSpace
	// The first timer opens the runtime's two poller descriptors, and the runtime aborts if it cannot. Python has just
	// checked that they are free.
	time.AfterFunc(time.Hour, func() {}).Stop()
}

// importEnvironment updates Go's copy of the environment, which dates from the start of the process, from C's
// environ. Setenv and Unsetenv fail only for a malformed name, which no lookup can match.
func importEnvironment() {
	current := map[string]string{}
	for entry := C.environ; entry != nil && *entry != nil; entry = &unsafe.Slice(entry, 2)[1] {
		name, value, _ := strings.Cut(C.GoString(*entry), "=")
		if _, isDuplicate := current[name]; !isDuplicate {
			current[name] = value
		}
	}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if _, ok := current[name]; !ok {
			_ = os.Unsetenv(name)
		}
	}
	for name, value := range current {
		if previous, ok := os.LookupEnv(name); !ok || previous != value {
			_ = os.Setenv(name, value)
		}
	}
}
