package main

import (
	"encoding/json"

	"gofilters/gofilters/plan"
	"gofilters/pybind/internal/wire"
)

// callback passes message to a Python function as JSON, and returns the truth value of its result, or its exception.
// It must be called on the goroutine that handles the request.
type callback func(message any) (bool, error)

// readCallback reads a handle from register_callback in _core/callbacks.py, or None as nil.
func (c *call) readCallback(name string) callback {
	if c.SkipNone(name) {
		return nil
	}
	function := uintptr(c.ReadScalar(name, wire.Int))
	return func(message any) (bool, error) {
		encoded, err := json.Marshal(message)
		if err != nil {
			return false, err
		}
		return callPythonFunction(function, encoded)
	}
}

// readProgress reads a handle from show_progress in _core/progress.py, or None as nil.
func (c *call) readProgress() plan.Progress {
	notify := c.readCallback("progress")
	if notify == nil {
		return nil
	}
	return func(completed, total int) error {
		_, err := notify([]int{completed, total})
		return err
	}
}
