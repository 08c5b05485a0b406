package simd

//go:generate go run -C gen . -family moments -pkg simd -out ../moments_gen_amd64.s -stubs ../moments_gen_amd64.go

func init() {
	momentRoutines[AVX2] = MomentRoutines{windowMomentsAVX2, applyThresholdAVX2}
	momentRoutines[AVX512] = MomentRoutines{windowMomentsAVX512, applyThresholdAVX512}
}
