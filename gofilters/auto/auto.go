// Package auto selects the CPU or a GPU for each operation on host arrays.
//
// The selection depends on the operation's cost and on the machine alone, so a repeated call gives bitwise identical
// results.
package auto

import (
	"errors"
	"math"
	"slices"

	"gofilters/gofilters/cpu"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/gofilters/stream"
)

// Backend runs an operation on the GPU if the time saved exceeds that of the transfers, and otherwise on the CPU.
type Backend struct {
	// CPU is the back end for the CPU.
	CPU plan.Backend
	// Threads is the number of threads that CPU uses, or 0 for GOMAXPROCS.
	Threads int
	// OpenGPU returns the back end for the GPU. It is called only for an operation that would be faster there.
	OpenGPU func() (plan.Backend, error)
}

// Run implements plan.Backend. It falls back to the CPU if the GPU is unavailable or out of memory, unless the GPU has
// written part of the output.
func (b *Backend) Run(operation plan.Operation) error {
	if !b.prefersGPU(operation) {
		return b.CPU.Run(operation)
	}
	gpu, err := b.OpenGPU()
	if err == nil {
		err = gpu.Run(operation)
	}
	if (errors.Is(err, fault.Unavailable) || errors.Is(err, fault.Memory)) && !errors.Is(err, stream.ErrUnfinished) {
		return b.CPU.Run(operation)
	}
	return err
}

// The model of the machine. Times are in seconds.
const (
	// minGPUCoreTime is the single-core time below which CUDA is never initialised.
	minGPUCoreTime = 0.02

	// Transfer rates in bytes a second, and the fixed latency of a call on the GPU.
	transferRatePerThread = 9e9
	maxTransferRate       = 32e9
	gpuLatency            = 0.7e-3

	// scalingExponent gives the speed-up as a power of the thread count. Threads share caches and memory bandwidth.
	scalingExponent = 0.72

	// Single-core times for the units of plan.Cost. Those of arithmetic are for AVX-512.
	samplePassTime  = 0.3e-9
	rowTime         = 40e-9
	multiplyAddTime = 0.02e-9
	fftStageTime    = 0.06e-9 // for one sample in a stage of radix 2
)

func (b *Backend) prefersGPU(operation plan.Operation) bool {
	coreTime := estimateCoreTime(operation.EstimateCost())
	if coreTime < minGPUCoreTime {
		return false
	}
	byteCount := 0
	for _, v := range slices.Concat(operation.Arrays()) {
		byteCount += v.Bytes()
	}
	threadCount := float64(cpu.Backend{Threads: b.Threads}.Workers())
	transferTime := gpuLatency + float64(byteCount)/min(threadCount*transferRatePerThread, maxTransferRate)
	return coreTime/math.Pow(threadCount, scalingExponent) >= transferTime
}

// estimateCoreTime returns the time that one core needs for cost.
func estimateCoreTime(cost plan.Cost) float64 {
	arithmeticTime := cost.MultiplyAdds * multiplyAddTime
	if fft := cost.FFT; fft.Count > 0 {
		arithmeticTime += fft.Count * cpu.FourierWork(fft.Shape[0], fft.Shape[1]) * fftStageTime
	}
	return cost.SamplePasses*samplePassTime + float64(cost.RowCount)*rowTime + arithmeticTime*getArithmeticSlowdown()
}

// getArithmeticSlowdown returns the time of a multiply-add with the instruction set in use, relative to AVX-512.
func getArithmeticSlowdown() float64 {
	switch cpu.InstructionSet() {
	case "avx512":
		return 1
	case "avx2":
		return 1.8
	default:
		return 20
	}
}
