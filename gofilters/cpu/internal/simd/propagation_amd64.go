package simd

//go:generate go run -C gen . -family propagation -pkg simd -out ../propagation_gen_amd64.s -stubs ../propagation_gen_amd64.go
//go:generate go run -C gen . -family encode -pkg simd -out ../encode_gen_amd64.s -stubs ../encode_gen_amd64.go
//go:generate go run -C gen . -family complex_layout -pkg simd -out ../complex_layout_gen_amd64.s -stubs ../complex_layout_gen_amd64.go

func init() {
	DeinterleaveComplex.register(AVX2, deinterleaveComplex32AVX2, deinterleaveComplex64AVX2)
	DeinterleaveComplex.register(AVX512, deinterleaveComplex32AVX512, deinterleaveComplex64AVX512)
	InterleaveComplex.register(AVX2, interleaveComplex32AVX2, interleaveComplex64AVX2)
	InterleaveComplex.register(AVX512, interleaveComplex32AVX512, interleaveComplex64AVX512)
}
