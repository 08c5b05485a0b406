package simd

import "gofilters/gofilters/array"

// Butterflies holds the FFT butterflies of one radix. Each iteration transforms, in place, radix vectors of real parts
// and radix vectors of imaginary parts, which are stride bytes apart. Exchanging re and im gives the inverse transform.
// DFT has no twiddle factors.
type Butterflies struct {
	DFT func(iterationCount int, re, im Operand, stride int)
	// DIF (decimation in frequency) multiplies each output but the first by a twiddle factor. DIT (decimation in time)
	// multiplies each input but the first.
	DIF, DIT func(iterationCount int, re, im, twiddles Operand, stride int)
}

// Radices lists the radices that have Butterflies, in order of preference.
var Radices = []int{13, 11, 8, 7, 6, 5, 4, 3, 2}

// Butterflies returns the butterflies for radix, which must be in Radices.
func (l Level) Butterflies(radix int, computeDType array.DType) Butterflies {
	type twiddleTable = Routines[func(int, Operand, Operand, Operand, int)]
	dfts := [...]*Routines[func(int, Operand, Operand, int)]{
		2: &dft2, &dft3, &dft4, &dft5, &dft6, &dft7, &dft8, 11: &dft11, 13: &dft13,
	}
	difs := [...]*twiddleTable{2: &dif2, &dif3, &dif4, &dif5, &dif6, &dif7, &dif8, 11: &dif11, 13: &dif13}
	dits := [...]*twiddleTable{2: &dit2, &dit3, &dit4, &dit5, &dit6, &dit7, &dit8, 11: &dit11, 13: &dit13}
	return Butterflies{
		dfts[radix].Select(l, computeDType), difs[radix].Select(l, computeDType), dits[radix].Select(l, computeDType),
	}
}

// TransposeTiles transposes tileCount square tiles whose rows are vectors. The pitches are the bytes between rows, and
// the steps the bytes between tiles.
var TransposeTiles = Routines[func(dst *byte, dstPitch, dstStep int, src *byte, srcPitch, srcStep, tileCount int)]{
	{portableTransposeTiles[float32], portableTransposeTiles[float64]},
}

func portableTransposeTiles[F Float](dst *byte, dstPitch, dstStep int, src *byte, srcPitch, srcStep, tileCount int) {
	size := sizeOf[F]()
	for tile := range tileCount {
		for i := range VectorBytes / size {
			for j := range VectorBytes / size {
				*sample[F](dst, tile*dstStep+j*dstPitch+i*size) = *sample[F](src, tile*srcStep+i*srcPitch+j*size)
			}
		}
	}
}
