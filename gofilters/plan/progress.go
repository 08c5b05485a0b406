package plan

// Progress receives, on the caller's goroutine, the number of completed steps of a long operation. An error that it
// returns aborts the operation.
type Progress func(done, total int) error

// Report calls p unless it is nil.
func (p Progress) Report(done, total int) error {
	if p == nil {
		return nil
	}
	return p(done, total)
}

// Poll is called on the caller's goroutine between the steps of a long operation. An error that it returns aborts the
// operation.
type Poll func() error
