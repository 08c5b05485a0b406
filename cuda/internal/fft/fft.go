// Package fft provides Fourier transforms to every family: whole arrays with cuFFT, and the header fft.cuh for kernels
// that fuse line transforms with other work.
package fft

import (
	"embed"
	"unsafe"

	"gofilters/cuda/internal/cufft"
	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/internal/op"
)

//go:embed *.cuh
var files embed.FS

// Sources holds the headers of this package, for launch.Sources.Imports.
var Sources = &launch.Sources{Files: files, Mirrors: map[string]launch.Mirrors{
	"fft.cuh": {"BLUESTEIN_UNIT": bluesteinUnit},
}}

// MinFusedSamples is the number of samples below which a fused kernel is not worth its compile time. Tests lower it.
var MinFusedSamples = 1 << 18

// RunFFT runs o with cuFFT.
func RunFFT(e launch.Executor, o *op.FFT) error {
	return e.Run(func(c *launch.Call) {
		field := c.CloneDense(c.StageInput(o.Src))
		TransformInPlace(c, field, o.IsInverse)
		c.CopyOnDevice(c.StageOutput(o.Dst), field)
	})
}

// TransformInPlace enqueues the unnormalised transform of the last two axes of field, a dense and aligned complex array
// on the GPU. It records a fault.Unavailable error if cuFFT cannot be loaded.
func TransformInPlace(c *launch.Call, field array.View, isInverse bool) {
	height, width := field.Shape[field.Rank()-2], field.Shape[field.Rank()-1]
	if c.Err != nil || height*width == 1 {
		return
	}
	cache := getCache(c.GPU)
	cache.Lock()
	defer cache.Unlock()
	p, err := cache.getPlan(c, cufft.Problem{
		BatchSize: field.Size() / (height * width), Height: height, Width: width, IsDouble: field.DType == array.Complex128,
	})
	if c.RecordError(err); err != nil {
		return
	}
	c.WithScope(func() {
		var workArea unsafe.Pointer
		if p.WorkBytes > 0 {
			workArea = c.AllocateScratch(p.WorkBytes)
		}
		if c.Err == nil {
			c.RecordError(p.Execute(field.Data, workArea, isInverse, c.Stream))
		}
	})
}

// GetFactorTable returns the factor table of radices on the GPU, in computeDType. Unless the stream is being captured,
// the table is cached and never freed.
func GetFactorTable(c *launch.Call, radices Radices, computeDType array.DType) unsafe.Pointer {
	cache, key := getCache(c.GPU), factorTableKey{radices, computeDType}
	cache.Lock()
	defer cache.Unlock()
	if data, ok := cache.factorTables[key]; ok || c.Err != nil {
		return data
	}
	table := launch.EncodeFloats(radices.BuildFactorTable(), computeDType)
	if c.Stream.IsCapturing() {
		return c.UploadTable(table)
	}
	data := c.UploadPermanentTable(table)
	if c.Err == nil {
		cache.factorTables[key] = data
	}
	return data
}
