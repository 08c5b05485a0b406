package simd

//go:generate go run -C gen . -family quantize -pkg simd -out ../quantize_gen_amd64.s -stubs ../quantize_gen_amd64.go

func init() {
	QuantizePhases.register(AVX2,
		newQuantizer[float32](quantizeFloat32ToUint8AVX2, quantizeFloat32ToUint16AVX2, quantizeFloat32ToUint32AVX2),
		newQuantizer[float64](quantizeFloat64ToUint8AVX2, quantizeFloat64ToUint16AVX2, quantizeFloat64ToUint32AVX2),
	)
	QuantizePhases.register(AVX512,
		newQuantizer[float32](quantizeFloat32ToUint8AVX512, quantizeFloat32ToUint16AVX512, quantizeFloat32ToUint32AVX512),
		newQuantizer[float64](quantizeFloat64ToUint8AVX512, quantizeFloat64ToUint16AVX512, quantizeFloat64ToUint32AVX512),
	)
}

// newQuantizer returns a Quantizer that runs the assembly for 1, 2 or 4 bytes on groups of eight phases, and the
// portable fallback on the remainder.
func newQuantizer[F Float](bySize ...func(dst, phases *byte, iterationCount int, stepCount float64)) Quantizer {
	return func(dst *byte, size int, phases *byte, n int, stepCount float64) {
		bySize[size/2](dst, phases, n/8, stepCount)
		if vectorizedCount := n &^ 7; vectorizedCount < n {
			portableQuantize[F](sample[byte](dst, vectorizedCount*size), size, sample[byte](phases, vectorizedCount*sizeOf[F]()),
				n-vectorizedCount, stepCount)
		}
	}
}
