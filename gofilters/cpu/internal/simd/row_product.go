package simd

import (
	"unsafe"
)

// RowProduct multiplies a column-major matrix with height rows by src, whose rows have byteCount bytes. For r <
// rowCount, row r of dst is the sum, in order of k < termCount, of matrix[k*height+r] times row k of src. The rows that
// it writes must not overlap those that it reads.
type RowProduct func(dst *byte, dstPitch int, matrix *byte, height, rowCount, termCount int, src *byte, srcPitch,
	byteCount int)

// MultiplyRows is the dispatch table of RowProduct.
var MultiplyRows = Routines[RowProduct]{{portableRowProduct[float32], portableRowProduct[float64]}}

func portableRowProduct[F Float](
	dst *byte, dstPitch int, matrix *byte, height, rowCount, termCount int, src *byte, srcPitch, byteCount int,
) {
	weights := unsafe.Slice(sample[F](matrix, 0), termCount*height)
	size := int(unsafe.Sizeof(F(0)))
	for r := range rowCount {
		out, i := viewFloats[F](dst, r*dstPitch, byteCount), 0
		for ; i+4 <= len(out); i += 4 {
			var s0, s1, s2, s3 F
			for k := range termCount {
				w, x := weights[k*height+r], sample[[4]F](src, k*srcPitch+i*size)
				s0, s1, s2, s3 = s0+w*x[0], s1+w*x[1], s2+w*x[2], s3+w*x[3]
			}
			out[i], out[i+1], out[i+2], out[i+3] = s0, s1, s2, s3
		}
		for ; i < len(out); i++ {
			var s F
			for k := range termCount {
				s += weights[k*height+r] * *sample[F](src, k*srcPitch+i*size)
			}
			out[i] = s
		}
	}
}
