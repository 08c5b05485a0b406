package propagation

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/cputest"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/plan"
	"gofilters/internal/op/propagation"
)

// generatePlaneWaves returns periodic fields that are each a sum of five plane waves, and their closed forms at each
// distance. Lengths are in wavelengths.
func generatePlaneWaves(shape []int, pitch [2]float64, distances []float64) (fields, expected []complex128) {
	rng, size, height, width := rand.New(rand.NewPCG(3, 4)), array.Product(shape), shape[1], shape[2]
	fields, expected = make([]complex128, size), make([]complex128, len(distances)*size)
	for wave := range 5 * shape[0] {
		v, u := float64(rng.IntN(height)-height/2)/float64(height), float64(rng.IntN(width)-width/2)/float64(width)
		cosine := cmplx.Sqrt(complex(1-v*v/(pitch[0]*pitch[0])-u*u/(pitch[1]*pitch[1]), 0))
		for i := range height * width {
			z, index := cmplx.Rect(1, float64(wave)+2*math.Pi*(v*float64(i/width)+u*float64(i%width))), wave/5*height*width+i
			fields[index] += z
			for plane, distance := range distances {
				expected[plane*size+index] += z * cmplx.Exp(cosine*complex(0, 2*math.Pi*distance))
			}
		}
	}
	return fields, expected
}

// propagatePeriodic returns the periodic fields src at each distance, computed in type C.
func propagatePeriodic[C complex64 | complex128](
	t *testing.T, executor host.Executor, src array.View, pitch [2]float64, distances []float64,
) []C {
	t.Helper()
	const wavelength = 1.0 / (1 << 20)
	distancesInMeters := make([]float64, len(distances))
	for i, distance := range distances {
		distancesInMeters[i] = distance * wavelength
	}
	space := plan.FreeSpace{
		Wavelength: plan.All(wavelength), Pitch: plan.Each(pitch[0]*wavelength, pitch[1]*wavelength), Periodic: true,
	}
	actual := make([]C, len(distances)*src.Size())
	dst := array.Of(actual, slices.Concat([]int{len(distances)}, src.Shape)...)
	w, err := propagation.NewPropagateOp(plan.Propagation{FreeSpace: space, Distance: plan.Each(distancesInMeters...)},
		dst, src)
	if err == nil {
		err = RunPropagate(executor, w)
	}
	if err != nil {
		t.Fatal(err)
	}
	return actual
}

func TestPlaneWavesMatchClosedForm(t *testing.T) {
	executor := host.Executor{Threads: 3}
	for _, c := range []struct {
		shape     []int
		pitch     [2]float64
		distances []float64
	}{
		{[]int{1, 1, 512}, [2]float64{3, 2}, []float64{100.3}},
		{[]int{2, 1009, 2}, [2]float64{0.4, 0.7}, []float64{0.3, 1.1}},
		{[]int{1, 3, 25000}, [2]float64{3, 2}, []float64{-20.1, 55.5}},
		{[]int{1, 4080, 17}, [2]float64{2, 3}, []float64{70.7}},
		{[]int{3, 5, 1680}, [2]float64{0.6, 0.4}, []float64{0.8}},
		{[]int{1, 2, 16 * 6 * 53}, [2]float64{2, 3}, []float64{70.7}},
		{[]int{1, 1, 1024 * 131}, [2]float64{2, 3}, []float64{70.7}},
		{[]int{1, 3 * 5 * 7 * 11 * 17, 3}, [2]float64{0.4, 0.7}, []float64{0.3, 1.1}},
		{[]int{2, 2, 4 * 17 * 19}, [2]float64{3, 2}, []float64{-20.1, 55.5}},
		{[]int{1, 2 * 131, 4 * 127}, [2]float64{2, 3}, []float64{70.7}},
		{[]int{1, 6 * 17 * 19, 3 * 23}, [2]float64{2, 3}, []float64{70.7}},
		{[]int{37, 3, 4}, [2]float64{3, 2}, []float64{-20.1, 55.5}},
		{[]int{21, 19, 34}, [2]float64{0.4, 0.7}, []float64{0.3, 1.1}},
	} {
		fields, expected := generatePlaneWaves(c.shape, c.pitch, c.distances)
		src := array.Of(fields, c.shape...)
		cputest.ForEachLevel(t, func(t *testing.T) {
			singlePrecision := propagatePeriodic[complex64](t, executor, src, c.pitch, c.distances)
			for i, z := range propagatePeriodic[complex128](t, executor, src, c.pitch, c.distances) {
				if !(cmplx.Abs(z-expected[i]) < 1e-9 && cmplx.Abs(complex128(singlePrecision[i])-expected[i]) < 1e-5) {
					t.Fatalf("shape %v, sample %d: got %v (complex64) and %v (complex128), expected %v", c.shape, i,
						singlePrecision[i], z, expected[i])
				}
			}
		})
	}
}

func TestBatchedFieldsAreBitwiseIdenticalToSingleFields(t *testing.T) {
	executor := host.Executor{Threads: 3}
	pitch, distances := [2]float64{3, 2}, []float64{41.3}
	for _, shape := range [][]int{{35, 6, 17}, {18, 2, 600}} {
		rowMajor := array.Of(cputest.GenerateNoise(array.Product(shape)), shape...)
		columnMajor := array.Of(cputest.GenerateNoise(array.Product(shape)), shape[2], shape[1],
			shape[0]).Transpose([]int{2, 1, 0})
		for _, src := range []array.View{rowMajor, columnMajor} {
			var expected []complex64
			for field := range shape[0] {
				expected = append(expected,
					propagatePeriodic[complex64](t, executor, src.Slice(0, field, field+1), pitch, distances)...)
			}
			if !slices.Equal(propagatePeriodic[complex64](t, executor, src, pitch, distances), expected) {
				t.Errorf("batched and single fields differ for shape=%v and strides=%v", shape, src.Strides)
			}
		}
	}
}

// generalPropagator stores a row in a batch of 16 lanes, so it would exceed the memory limit.
func TestOneDimensionalFieldUsesThinPropagator(t *testing.T) {
	const length, complex64Bytes = 1 << 16, 8
	executor := host.Executor{Threads: 1, MemoryLimit: 8 * length * complex64Bytes}
	for _, shape := range [][]int{{1, length}, {length, 1}} {
		src := array.Of(cputest.GenerateNoise(length), shape...)
		propagatePeriodic[complex64](t, executor, src, [2]float64{3, 2}, []float64{41.3})
	}
}

// batchPropagator has one task for each 16 fields, and generalPropagator one for each field.
func TestSmallFieldsUseBatchPropagator(t *testing.T) {
	const fieldCount, side, laneCount = 64, 8, 16
	taskCount := 0
	executor := host.Executor{Threads: 1, Progress: func(_, total int) error {
		taskCount = max(taskCount, total)
		return nil
	}}
	src := array.Of(cputest.GenerateNoise(fieldCount*side*side), fieldCount, side, side)
	propagatePeriodic[complex64](t, executor, src, [2]float64{3, 2}, []float64{41.3})
	if taskCount != fieldCount/laneCount {
		t.Errorf("got %d tasks for %d fields, expected %d", taskCount, fieldCount, fieldCount/laneCount)
	}
}
