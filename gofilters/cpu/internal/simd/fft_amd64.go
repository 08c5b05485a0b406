package simd

//go:generate go run -C gen . -family fft -pkg simd -out ../fft_gen_amd64.s -stubs ../fft_gen_amd64.go
//go:generate go run -C gen . -family tile_transpose -pkg simd -out ../tile_transpose_gen_amd64.s -stubs ../tile_transpose_gen_amd64.go

func init() {
	TransposeTiles.register(AVX2, transposeTiles32AVX2, transposeTiles64AVX2)
	TransposeTiles.register(AVX512, transposeTiles32AVX512, transposeTiles64AVX512)
}
