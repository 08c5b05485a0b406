package simd

//go:generate go run -C gen . -family fir -pkg simd -out ../fir_gen_amd64.s -stubs ../fir_gen_amd64.go
//go:generate go run -C gen . -family pointwise -pkg simd -out ../pointwise_gen_amd64.s -stubs ../pointwise_gen_amd64.go
//go:generate go run -C gen . -family interleave -pkg simd -out ../interleave_gen_amd64.s -stubs ../interleave_gen_amd64.go

func init() {
	arithmetic[AVX2] = [2]Arithmetic{{
		fir32AVX2, fir4x32AVX2, centredFIR32AVX2, symmetricFIR32AVX2, symmetricFIR4x32AVX2,
		antisymmetricFIR32AVX2, antisymmetricFIR4x32AVX2, differenceFIR32AVX2, differenceFIR4x32AVX2,
		windowSum4x32AVX2, separableStencil4x32AVX2, crossStencil4x32AVX2,
		deinterleave32AVX2, deinterleaveAndHalve32AVX2, interleave32AVX2,
		add32AVX2, divide32AVX2, absolute32AVX2, halve32AVX2, hypot32AVX2,
		zeroNonFinite32AVX2, indicateFinite32AVX2,
	}, {
		fir64AVX2, fir4x64AVX2, centredFIR64AVX2, symmetricFIR64AVX2, symmetricFIR4x64AVX2,
		antisymmetricFIR64AVX2, antisymmetricFIR4x64AVX2, differenceFIR64AVX2, differenceFIR4x64AVX2,
		windowSum4x64AVX2, separableStencil4x64AVX2, crossStencil4x64AVX2,
		deinterleave64AVX2, deinterleaveAndHalve64AVX2, interleave64AVX2,
		add64AVX2, divide64AVX2, absolute64AVX2, halve64AVX2, hypot64AVX2,
		zeroNonFinite64AVX2, indicateFinite64AVX2,
	}}
	arithmetic[AVX512] = [2]Arithmetic{{
		fir32AVX512, fir4x32AVX512, centredFIR32AVX512, symmetricFIR32AVX512, symmetricFIR4x32AVX512,
		antisymmetricFIR32AVX512, antisymmetricFIR4x32AVX512, differenceFIR32AVX512, differenceFIR4x32AVX512,
		windowSum4x32AVX512, separableStencil4x32AVX512, crossStencil4x32AVX512,
		deinterleave32AVX512, deinterleaveAndHalve32AVX512, interleave32AVX512,
		add32AVX512, divide32AVX512, absolute32AVX512, halve32AVX512, hypot32AVX512,
		zeroNonFinite32AVX512, indicateFinite32AVX512,
	}, {
		fir64AVX512, fir4x64AVX512, centredFIR64AVX512, symmetricFIR64AVX512, symmetricFIR4x64AVX512,
		antisymmetricFIR64AVX512, antisymmetricFIR4x64AVX512, differenceFIR64AVX512, differenceFIR4x64AVX512,
		windowSum4x64AVX512, separableStencil4x64AVX512, crossStencil4x64AVX512,
		deinterleave64AVX512, deinterleaveAndHalve64AVX512, interleave64AVX512,
		add64AVX512, divide64AVX512, absolute64AVX512, halve64AVX512, hypot64AVX512,
		zeroNonFinite64AVX512, indicateFinite64AVX512,
	}}
}
