package simd

import "unsafe"

// ComplexProductOutputs is the number of complex vectors that one call of MultiplyComplexMatrix writes.
const ComplexProductOutputs = 6

// MultiplyComplexMatrix computes a block of a complex matrix product. It sets the complex vector dst[j] to the sum over
// k < termCount of vectors[k] times the complex scalar scalars[k][j].
var MultiplyComplexMatrix = Routines[func(dst, vectors, scalars *byte, termCount int)]{
	{portableMultiplyComplexMatrix[float32], portableMultiplyComplexMatrix[float64]},
}

func portableMultiplyComplexMatrix[F Float](dst, vectors, scalars *byte, termCount int) {
	laneCount := VectorBytes / sizeOf[F]()
	sums := viewFloats[F](dst, 0, 2*ComplexProductOutputs*VectorBytes)
	clear(sums)
	for k, row := range unsafe.Slice(sample[[ComplexProductOutputs][2]F](scalars, 0), termCount) {
		v := viewFloats[F](vectors, 2*k*VectorBytes, 2*VectorBytes)
		for j, z := range row {
			re, im := sums[2*j*laneCount:][:laneCount], sums[(2*j+1)*laneCount:][:laneCount]
			for i := range laneCount {
				re[i] += v[i]*z[0] - v[laneCount+i]*z[1]
				im[i] += v[i]*z[1] + v[laneCount+i]*z[0]
			}
		}
	}
}
