package separable

import (
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/gofilters/plan"
	"gofilters/internal/op/separable"
)

// minSymmetricTaps is the shortest kernel for which the symmetric routines are faster. It is independent of the array's
// size, so that an image's result is bitwise identical alone and in a batch.
const minSymmetricTaps = 7

// usesSymmetricFIR reports whether pass adds each pair of samples under equal taps before multiplying it.
func usesSymmetricFIR(pass *separable.Pass) bool {
	return len(pass.Taps) >= minSymmetricTaps && !pass.SubtractsCentre && isEven(pass)
}

func isEven(pass *separable.Pass) bool { return isMirrored(pass.Taps, 1) }

func isOdd(pass *separable.Pass) bool {
	return isMirrored(pass.Taps, -1) && pass.Taps[len(pass.Taps)/2] == 0
}

// isMirrored reports whether taps has an odd length above 1, and each tap before the centre is sign times its mirror
// image.
func isMirrored(taps []float64, sign float64) bool {
	n := len(taps)
	for k, tap := range taps[:n/2] {
		if tap != sign*taps[n-1-k] {
			return false
		}
	}
	return n%2 == 1 && n > 1
}

// selectRoutines returns the routines for pass and their weights. fir4 is nil if there is no four-output routine.
func (j *filterJob) selectRoutines(pass *separable.Pass) (fir simd.FIR, fir4 simd.FIR4, weights []float64) {
	switch taps := pass.Taps; {
	case pass.SubtractsCentre && isEven(pass):
		return j.DifferenceFIR, j.DifferenceFIR4, pass.ComputeDifferenceTaps()
	case pass.SubtractsCentre && isOdd(pass):
		return j.AntisymmetricFIR, j.AntisymmetricFIR4, taps
	case pass.SubtractsCentre:
		return j.CentredFIR, nil, taps
	case usesSymmetricFIR(pass):
		return j.SymmetricFIR, j.SymmetricFIR4, taps
	case len(taps) < simd.MinFIR4Taps:
		return j.FIR, nil, taps
	default:
		return j.FIR, j.FIR4, taps
	}
}

// findPrescaledPass returns the outermost pass of term that uses a symmetric routine in which the sum of two samples
// could overflow, or nil.
func findPrescaledPass(term *separable.Term) (last *separable.Pass) {
	for i := range term.Passes {
		p := &term.Passes[i]
		canOverflow := term.Src.DType >= array.Float32 || p.Mode == plan.Constant
		if canOverflow && usesSymmetricFIR(p) && (last == nil || p.Axis < last.Axis) {
			last = p
		}
	}
	return last
}

// needsPrescaling reports whether the samples of term are halved when they are loaded.
func needsPrescaling(term *separable.Term) bool { return findPrescaledPass(term) != nil }

// prescaleInput adjusts the passes of the terms whose samples are halved, so that the last symmetric pass doubles them
// again. Both scalings are exact.
func (j *filterJob) prescaleInput() {
	for i := range j.Terms {
		last := findPrescaledPass(&j.Terms[i])
		if last == nil {
			continue
		}
		for k := range j.Terms[i].Passes {
			if p := &j.Terms[i].Passes[k]; p.Axis >= last.Axis {
				p.Cval /= 2
			}
		}
		last.Taps = slices.Clone(last.Taps)
		for k := range last.Taps {
			last.Taps[k] *= 2
		}
	}
}
