package main

import (
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/stream"
	"gofilters/pybind/internal/wire"
)

// readView reads the tuple (address, dtype, shape, strides, device). After an error it returns an empty view.
//
// If strides is None, or the tuple ends after dtype, address is that of a numpyHeader, which has the layout. Fetching
// and marshalling the layout in Python would take a fifth of a small call. If device is negative, the array is a
// pythonStore: address is its key, and strides is its chunk shape.
func (c *call) readView(name string) *array.View {
	fields := c.ReadValue(name)
	ok := fields.IsSequence()
	toInt := func(v wire.Value) int {
		n, isInt := v.ToInt()
		ok = ok && isInt
		return n
	}
	address, dtypeCode := toInt(fields.Pop()), toInt(fields.Pop())
	v, hasHeader := c.allocateView(), true
	v.Data, v.DType = toPointer(address), array.DType(dtypeCode)
	var shape, strides wire.Value
	if fields.Len() > 0 {
		shape, strides, v.Device = fields.Pop(), fields.Pop(), array.Device(toInt(fields.Pop()))
		hasHeader = strides.IsNone()
	}
	ok = ok && dtypeCode >= 0 && dtypeCode < array.DTypeCount && (v.Device >= array.Host || c.external != nil)
	switch {
	case ok && hasHeader && v.Device == array.Host:
		header := (*numpyHeader)(v.Data)
		v.Data = header.data
		v.setRank(int(header.rank))
		copy(v.Shape, unsafe.Slice(header.shape, header.rank))
		copy(v.Strides, unsafe.Slice(header.strides, header.rank))
	case shape.IsSequence() && strides.IsSequence() && shape.Len() == strides.Len():
		v.setRank(shape.Len())
		for axis := range v.Shape {
			v.Shape[axis], v.Strides[axis] = toInt(shape.Pop()), toInt(strides.Pop())
			ok = ok && v.Shape[axis] >= 0
		}
	default:
		ok = false
	}
	if !ok {
		c.SetError(fault.Type.Errorf("%s is not an array", name))
		return new(array.View)
	}
	if v.Data == nil && v.Device >= array.Host && v.Size() > 0 {
		c.SetError(fault.Type.Errorf("%s has shape %s but a null data pointer", name, array.FormatShape(v.Shape)))
	}
	if e := c.external; stream.IsStore(v.View) {
		e.stores = append(e.stores, pythonStore{e.transferRegion, address, v.Strides})
		v.View = stream.StoreView(len(e.stores)-1, v.DType, v.Shape)
	}
	return &v.View
}

// numpyHeader holds the first fields of a NumPy array after its PyObject header. It is part of NumPy's C ABI.
type numpyHeader struct {
	data           unsafe.Pointer
	rank           int32
	shape, strides *int
}

// viewStorage is a view with a buffer for the shape and strides of a low rank.
type viewStorage struct {
	array.View
	layout [6]int
}

func (c *call) allocateView() *viewStorage {
	if c.viewCount == len(c.viewStorage) {
		return new(viewStorage)
	}
	c.viewCount++
	return &c.viewStorage[c.viewCount-1]
}

// setRank sets v.Shape and v.Strides to zeroed slices of length rank.
func (v *viewStorage) setRank(rank int) {
	layout := v.layout[:]
	if 2*rank > len(layout) {
		layout = make([]int, 2*rank)
	}
	v.Shape, v.Strides = layout[:rank:rank], layout[rank:2*rank:2*rank]
}

// toPointer converts an address outside Go's heap to a pointer.
func toPointer(address int) unsafe.Pointer { return unsafe.Add(nil, address) }
