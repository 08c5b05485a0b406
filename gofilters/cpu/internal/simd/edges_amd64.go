package simd

//go:generate go run -C gen . -family edges -pkg simd -out ../edges_gen_amd64.s -stubs ../edges_gen_amd64.go

func init() {
	edgeRoutines[AVX2] = [3]EdgeRoutines{
		{sobelVertical16AVX2, sobelHorizontal16AVX2, selectMaxChannel16AVX2, markCandidates16AVX2, nil},
		{sobelVertical32AVX2, sobelHorizontal32AVX2, selectMaxChannel32AVX2, markCandidates32AVX2, suppressNonMaxima32AVX2},
		{sobelVertical64AVX2, sobelHorizontal64AVX2, selectMaxChannel64AVX2, markCandidates64AVX2, suppressNonMaxima64AVX2},
	}
	edgeRoutines[AVX512] = [3]EdgeRoutines{
		{sobelVertical16AVX512, sobelHorizontal16AVX512, selectMaxChannel16AVX512, markCandidates16AVX512, nil},
		{sobelVertical32AVX512, sobelHorizontal32AVX512, selectMaxChannel32AVX512, markCandidates32AVX512,
			suppressNonMaxima32AVX512},
		{sobelVertical64AVX512, sobelHorizontal64AVX512, selectMaxChannel64AVX512, markCandidates64AVX512,
			suppressNonMaxima64AVX512},
	}
	byteRoutines[AVX2] = ByteRoutines{widenBytesAVX2, expandBitsAVX2}
	byteRoutines[AVX512] = ByteRoutines{widenBytesAVX512, expandBitsAVX512}
}
