package launch

import (
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
)

// pendingCopy is a copy that a call may make when it ends.
type pendingCopy struct{ dst, src array.View }

// EnsureOnDevice returns v if it is on the GPU, and uninitialised scratch memory with the same axis order if it is on
// the host. It records a fault.Value error if v is on another GPU, or is not aligned to its real dtype.
func (c *Call) EnsureOnDevice(v array.View) array.View {
	if v.Device == array.Host {
		v = v.Compact()
		v.Data, v.Device = c.AllocateScratch(v.Bytes()), c.Device
		return v
	}
	size := v.DType.Real().Size()
	switch {
	case v.Device != c.Device:
		c.RecordError(fault.Value.Errorf("%v cannot access an array on %v", c.Device, v.Device))
	case uintptr(v.Data)%uintptr(size) != 0 || slices.ContainsFunc(v.Strides, func(s int) bool { return s%size != 0 }):
		c.RecordError(fault.Value.Errorf("a GPU array of %v must be aligned to %d bytes, got address %p and strides %v",
			v.DType, size, v.Data, v.Strides))
	}
	return v
}

// StageInput returns an array on the GPU with the samples of v.
func (c *Call) StageInput(v array.View) array.View {
	staged := c.EnsureOnDevice(v)
	if v.Device == array.Host {
		c.Transfer(staged, v)
	}
	return staged
}

// StageOutput returns an array on the GPU whose samples are in v when the call ends. Do not call it within WithScope.
func (c *Call) StageOutput(v array.View) array.View {
	staged := c.EnsureOnDevice(v)
	if v.Device == array.Host {
		c.downloads = append(c.downloads, pendingCopy{v, staged})
	}
	return staged
}

// StageDisjoint stages dst and src, and replaces src by a copy if they overlap. If the call then fails, src is restored
// from that copy. Do not call it within WithScope.
func (c *Call) StageDisjoint(dst, src array.View) (array.View, array.View) {
	dst, src = c.StageOutput(dst), c.StageInput(src)
	if !dst.Overlaps(src) {
		return dst, src
	}
	clone := c.CloneDense(src)
	if c.Err == nil {
		c.backups = append(c.backups, pendingCopy{src, clone})
	}
	return dst, clone
}

// restoreInputsAfterError restores the overlapped inputs of a failed call, which may hold partial sums.
func (c *Call) restoreInputsAfterError() {
	if c.Err == nil {
		return
	}
	restoring := &Call{GPU: c.GPU, Stream: c.Stream}
	for _, backup := range c.backups {
		restoring.CopyOnDevice(backup.dst, backup.src)
	}
}

// CloneDense returns a row-major copy, in scratch memory, of an array on the GPU.
func (c *Call) CloneDense(src array.View) array.View {
	dst := c.AllocateArray(src.DType, src.Shape)
	c.CopyOnDevice(dst, src)
	return dst
}

// EnsureDense returns v if it is row-major without gaps, and otherwise CloneDense(v).
func (c *Call) EnsureDense(v array.View) array.View {
	if v.IsDense() {
		return v
	}
	return c.CloneDense(v)
}

// RedirectOutput returns a row-major array in scratch memory with the shape and dtype of dst, and a function that
// copies it to dst.
func (c *Call) RedirectOutput(dst array.View) (dense array.View, writeBack func()) {
	temporary := c.AllocateArray(dst.DType, dst.Shape)
	return temporary, func() { c.CopyOnDevice(dst, temporary) }
}

// WithContiguousOutput calls fill with dst if IsDenseAndAligned(dst), and otherwise with a temporary that it then
// copies to dst.
func (c *Call) WithContiguousOutput(dst array.View, fill func(dst array.View)) {
	if IsDenseAndAligned(dst) {
		fill(dst)
		return
	}
	dense, writeBack := c.RedirectOutput(dst)
	fill(dense)
	writeBack()
}

// IsDenseAndAligned reports whether v is row-major without gaps, and aligned to the size of a whole sample.
func IsDenseAndAligned(v array.View) bool {
	return v.IsDense() && uintptr(v.Data)%uintptr(v.DType.Size()) == 0
}

// Workspace adapts a Call to op.Workspace.
type Workspace struct{ *Call }

// AllocateTemporary implements op.Workspace.
func (w Workspace) AllocateTemporary(dtype array.DType, shape []int) (array.View, error) {
	v := w.AllocateArray(dtype, shape)
	return v, w.Err
}

// CopyDisjoint implements op.Workspace.
func (w Workspace) CopyDisjoint(dst, src array.View) error {
	w.CopyOnDevice(dst, src)
	return w.Err
}
