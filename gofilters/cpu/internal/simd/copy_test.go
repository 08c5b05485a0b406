package simd

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"gofilters/gofilters/array"
)

// allocateWithGuardPages returns pageCount pages of random bytes between two inaccessible pages.
func allocateWithGuardPages(t *testing.T, pageCount int) []byte {
	pageSize := os.Getpagesize()
	mapping, err := unix.Mmap(-1, 0, (pageCount+2)*pageSize, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(mapping) })
	accessible := mapping[pageSize:][:pageCount*pageSize]
	if err := unix.Mprotect(accessible, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	_, _ = rand.NewChaCha8([32]byte{}).Read(accessible)
	return accessible
}

// matchesPortable calls run at each level, with a source of bytesRead bytes at the start of memory and then at its end.
// It reports whether the output and the bytes around it equal those of the portable level.
func matchesPortable(t *testing.T, memory []byte, bytesRead, bytesWritten int, run func(l Level, dst, src *byte)) bool {
	const margin = 64
	for _, src := range []*byte{&memory[0], &memory[len(memory)-bytesRead]} {
		expected := bytes.Repeat([]byte{0xAB}, bytesWritten+2*margin)
		initial := slices.Clone(expected)
		run(Portable, &expected[margin], src)
		for l := AVX2; l <= DetectLevel(); l++ {
			actual := slices.Clone(initial)
			if run(l, &actual[margin], src); !bytes.Equal(actual, expected) {
				t.Errorf("the output at level %v differs from the portable output", l)
				return false
			}
		}
	}
	return true
}

func TestLoadMatchesPortableForAllStepsAndLengths(t *testing.T) {
	memory := allocateWithGuardPages(t, 2)
	for i := range memory {
		memory[i] &^= 0x40 // avoids NaNs, whose payloads may differ
	}
	for storedDType := range array.Complex64 {
		for _, computeDType := range []array.DType{array.Float32, array.Float64} {
			for step := -17; step <= 17; step++ {
				for n := 1; n < 200; n += 1 + n/70*6 {
					spanBytes, size := (n-1)*max(step, -step), computeDType.Size()
					if !matchesPortable(t, memory, spanBytes+storedDType.Size(), n*size, func(l Level, dst, src *byte) {
						l.Conversion(storedDType, computeDType).Load(dst, size, sample[byte](src, max((1-n)*step, 0)), step, n)
					}) {
						t.Fatalf("loading n=%d samples of %v as %v with step=%d", n, storedDType, computeDType, step)
					}
				}
			}
		}
	}
}

func TestTransposeMatchesPortableForAllShapes(t *testing.T) {
	memory := allocateWithGuardPages(t, 32)
	for size := 1; size <= 16; size *= 2 {
		for rowCount := 1; rowCount < 72; rowCount += 1 + rowCount/36*4 {
			for columnCount := 1; columnCount < 72; columnCount += 1 + columnCount/36*4 {
				for padding := range 2 {
					srcPitch, dstPitch := (columnCount+padding)*size, (rowCount+padding)*size
					if !matchesPortable(t, memory, rowCount*srcPitch-padding*size, columnCount*dstPitch,
						func(l Level, dst, src *byte) {
							l.CopyRoutines(size).Transpose(dst, dstPitch, src, srcPitch, rowCount, columnCount)
						}) {
						t.Fatalf("transposing %d x %d samples with size=%d and padding=%d", rowCount, columnCount, size, padding)
					}
				}
			}
		}
	}
}
