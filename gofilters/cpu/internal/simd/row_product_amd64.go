package simd

//go:generate go run -C gen . -family row_product -pkg simd -out ../row_product_gen_amd64.s -stubs ../row_product_gen_amd64.go

func init() {
	MultiplyRows.register(AVX2, rowProduct32AVX2, rowProduct64AVX2)
	MultiplyRows.register(AVX512, rowProduct32AVX512, rowProduct64AVX512)
}
