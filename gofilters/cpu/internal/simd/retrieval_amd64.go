package simd

//go:generate go run -C gen . -family retrieval -pkg simd -out ../retrieval_gen_amd64.s -stubs ../retrieval_gen_amd64.go
//go:generate go run -C gen . -family complex_product -pkg simd -out ../complex_product_gen_amd64.s -stubs ../complex_product_gen_amd64.go

func init() {
	MultiplyComplexMatrix.register(AVX2, multiplyComplexMatrix32AVX2, multiplyComplexMatrix64AVX2)
	MultiplyComplexMatrix.register(AVX512, multiplyComplexMatrix32AVX512, multiplyComplexMatrix64AVX512)
}
