package main

import (
	"cmp"
	"errors"
	"fmt"

	"gofilters/gofilters/array"
	"gofilters/gofilters/auto"
	"gofilters/gofilters/cpu"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/parallel"
	"gofilters/pybind/internal/wire"
)

// handler reads the arguments of one operation and runs it. A result that is not nil is returned to Python as JSON.
//
// The arguments of a filter are its inputs, then its outputs, then its options. A handler passes its work to call.run,
// or calls Finish before it has any effect.
type handler func(*call) (result any, err error)

// handlers holds the handlers by operation name. Each family's file registers its own.
var handlers = map[string]handler{}

func init() {
	// trace_arguments reads the operation that follows it without running it, and returns each argument's name and
	// value. A test compares them with the Python signature.
	handlers["trace_arguments"] = func(c *call) (any, error) {
		c.StartTrace()
		_, err := c.handleNextOperation()
		return c.Trace(), err
	}
}

// call is the state of one request from Python.
type call struct {
	wire.Reader
	deviceRequest deviceRequest
	cpu           cpu.Backend
	stream        uintptr
	image         imageMetadata
	external      *externalArrays // nil if all arrays are in memory

	operands       []operand
	arrayDevice    array.Device // the device that holds the operands
	hasArrayDevice bool

	// Inline storage for a call with two arrays of rank 3 or less. Allocations dominate the time of a small call.
	operandStorage [2]operand
	viewStorage    [2]viewStorage
	viewCount      int
	auto           auto.Backend
}

// operand is an array that an operation reads or writes.
type operand struct {
	*array.View
	name     string
	isOutput bool
}

// handleRequest reads the settings at the start of request, and runs its operation. It converts a panic to an error.
func handleRequest(request []byte) (result any, err error) {
	c := &call{Reader: wire.NewReader(request)}
	c.operands = c.operandStorage[:0]
	name := c.ReadScalar("operation", wire.String)
	c.deviceRequest = c.readDeviceRequest()
	c.cpu = cpu.Backend{Threads: c.readLimit("threads"), MemoryLimit: c.readLimit("memory_limit"), Poll: pollSignals}
	c.stream = uintptr(c.ReadScalar("stream", wire.Int))
	err = parallel.RecoverPanic(func() (err error) {
		result, err = c.handleOperation(name)
		return err
	})
	return result, c.annotateMemoryFault(cmp.Or(err, c.Finish()))
}

// readLimit reads a positive integer, or None as 0.
func (c *call) readLimit(name string) int {
	if c.SkipNone(name) {
		return 0
	}
	limit := c.ReadScalar(name, wire.Int)
	if limit < 1 {
		c.SetError(fault.Value.Errorf("%s must be at least 1, or None, got %d", name, limit))
	}
	return limit
}

func (c *call) handleOperation(name string) (any, error) {
	handle, ok := handlers[name]
	if !ok {
		c.SetError(fault.Value.Errorf("unknown operation %q", name))
	}
	if err := c.Err(); err != nil {
		return nil, err
	}
	return handle(c)
}

// handleNextOperation reads an operation's name and runs its handler, for a handler that wraps other operations.
func (c *call) handleNextOperation() (any, error) {
	return c.handleOperation(c.ReadScalar("operation", wire.String))
}

// errInaccessible is wrapped by the error for a memory fault in an operand.
var errInaccessible = errors.New("is not accessible")

// annotateMemoryFault names the operand that contains the address of a memory fault. It returns other errors unchanged.
func (c *call) annotateMemoryFault(err error) error {
	memoryFault, ok := errors.AsType[*parallel.MemoryFault](err)
	if !ok {
		return err
	}
	faultingByte := array.Dense(toPointer(int(memoryFault.Address)), array.Uint8, array.Host)
	for _, o := range c.operands {
		if o.Overlaps(faultingByte) {
			return fmt.Errorf("%s %w at address %#x: it is a memory map whose file is truncated, whose disk is full, "+
				"or that is closed", o.name, errInaccessible, memoryFault.Address)
		}
	}
	return err
}

// readInput reads an input array. Dereference the result only inside run, which may replace it with a host copy.
func (c *call) readInput(name string) *array.View { return c.addOperand(c.readView(name), name, false) }

// readOptionalInput is readInput, or nil for None.
func (c *call) readOptionalInput(name string) *array.View {
	if c.SkipNone(name) {
		return nil
	}
	return c.readInput(name)
}

// readOutput is readInput for an array that the operation writes.
func (c *call) readOutput() *array.View { return c.addOperand(c.readView("output"), "output", true) }

// addOperand returns v, and records an error unless v is on the device of the call's first array.
func (c *call) addOperand(v *array.View, name string, isOutput bool) *array.View {
	if device := max(v.Device, array.Host); !c.hasArrayDevice { // a store counts as host memory
		c.arrayDevice, c.hasArrayDevice = device, true
	} else if device != c.arrayDevice {
		c.SetError(fault.Value.Errorf("%s is on %v, but the input is on %v", name, device, c.arrayDevice))
	}
	c.operands = append(c.operands, operand{v, name, isOutput})
	return v
}

// run calls compute with the back end for the requested device, unless an argument is invalid or unread.
func (c *call) run(compute func(plan.Backend) error) error {
	if err := c.Finish(); err != nil || c.Trace() != nil {
		return err
	}
	hostSampleCount := 0
	if c.arrayDevice == array.Host && len(c.operands) > 0 {
		hostSampleCount = c.operands[0].Size()
	}
	if err := checkAddressSpaceBeforeCall(hostSampleCount); err != nil {
		return err
	}
	device := c.deviceRequest.resolve(c.arrayDevice)
	backend, err := c.selectBackend(device)
	if err != nil {
		return err
	}
	if c.arrayDevice == array.Host || c.arrayDevice == device {
		return compute(backend)
	}
	return c.runOnHostCopies(func() error { return compute(backend) })
}

// newUnaryHandler returns the handler of a function with one input, named inputName, and one output.
func newUnaryHandler[T any](
	inputName string, readOptions func(*call) T, apply func(b plan.Backend, dst, src array.View, options T) error,
) handler {
	return func(c *call) (any, error) {
		src, dst, options := c.readInput(inputName), c.readOutput(), readOptions(c)
		return nil, c.run(func(b plan.Backend) error { return apply(b, *dst, *src, options) })
	}
}
