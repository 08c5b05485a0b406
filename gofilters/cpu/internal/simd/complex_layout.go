package simd

// DeinterleaveComplex converts interleaved complex numbers to vectorCount complex vectors. dst and src must not
// overlap.
var DeinterleaveComplex = Routines[func(dst, src *byte, vectorCount int)]{
	{portableDeinterleaveComplex[float32], portableDeinterleaveComplex[float64]},
}

// InterleaveComplex is the inverse of DeinterleaveComplex.
var InterleaveComplex = Routines[func(dst, src *byte, vectorCount int)]{
	{portableInterleaveComplex[float32], portableInterleaveComplex[float64]},
}

func portableDeinterleaveComplex[F Float](dst, src *byte, vectorCount int) {
	forEachPart(dst, src, vectorCount, func(planar, interleaved *F) { *planar = *interleaved })
}

func portableInterleaveComplex[F Float](dst, src *byte, vectorCount int) {
	forEachPart(src, dst, vectorCount, func(planar, interleaved *F) { *interleaved = *planar })
}

func forEachPart[F Float](planar, interleaved *byte, vectorCount int, visit func(planar, interleaved *F)) {
	for first := 0; first < 2*VectorBytes*vectorCount; first += 2 * VectorBytes {
		for lane := 0; lane < VectorBytes; lane += sizeOf[F]() {
			visit(sample[F](planar, first+lane), sample[F](interleaved, first+2*lane))
			visit(sample[F](planar, first+VectorBytes+lane), sample[F](interleaved, first+2*lane+sizeOf[F]()))
		}
	}
}
