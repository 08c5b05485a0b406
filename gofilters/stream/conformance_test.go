package stream_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"unsafe"

	"gofilters/gofilters"
	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/gofilters/stream"
	"gofilters/internal/conformance"
	"gofilters/internal/op"
	"gofilters/internal/op/edges"
	"gofilters/internal/op/integral"
	"gofilters/internal/op/moments"
	"gofilters/internal/op/recursive"
	"gofilters/internal/op/separable"
)

// hostAllocator stands in for a GPU's allocator, so that the arrays count against the limit.
type hostAllocator struct{}

func (hostAllocator) Alloc(dtype array.DType, shape ...int) (array.View, error) {
	words := make([]uint64, array.Product(shape)*dtype.Size()/8+1)
	return array.Dense(unsafe.Pointer(&words[0]), dtype, array.Host, shape...), nil
}

func (hostAllocator) Free(unsafe.Pointer) error { return nil }

// splittingBackend runs each operation through a stream.Backend whose limit is just large enough for it.
type splittingBackend struct {
	usesStores bool
	splitTypes sync.Map // the types of the operations that have run in more than one block
}

func (s *splittingBackend) Run(operation plan.Operation) error {
	b := &stream.Backend{Backend: cpu.Backend{}, Within: func(int) plan.Backend { return cpu.Backend{} }}
	b.Progress = func(done, _ int) error {
		if done > 1 {
			s.splitTypes.Store(fmt.Sprintf("%T", operation), true)
		}
		return nil
	}
	outputs, inputs := operation.Arrays()
	for _, v := range slices.Concat(outputs, inputs) {
		b.Limit += v.Bytes() / 2
	}
	if o, isBlockwise := operation.(op.Blockwise); isBlockwise && s.usesStores {
		for _, dst := range outputs {
			if dst.Data == inputs[0].Data {
				b.Aliasing = stream.Identical
			}
		}
		operation = o.WithArrays(addStores(b, outputs), addStores(b, inputs))
	} else {
		b.GPU = hostAllocator{}
	}
	for b.Limit = max(b.Limit, 1024); ; b.Limit *= 2 {
		if err := b.Run(operation); !errors.Is(err, fault.Memory) || errors.Is(err, stream.ErrUnfinished) {
			return err
		}
	}
}

// addStores adds a store for each of views to b, and returns the views of the stores.
func addStores(b *stream.Backend, views []array.View) (storeViews []array.View) {
	for _, v := range views {
		storeViews = append(storeViews, stream.StoreView(len(b.Stores), v.DType, v.Shape))
		b.Stores = append(b.Stores, memoryStore{v, slices.Repeat([]int{5}, v.Rank())})
	}
	return storeViews
}

func TestConformance(t *testing.T) {
	if testing.Short() {
		t.Skip("the references are slow under the race detector")
	}
	for name, b := range map[string]*splittingBackend{"memory": {}, "stores": {usesStores: true}} {
		t.Run(name, func(t *testing.T) { conformance.Run(t, b) })
		for _, expected := range []plan.Operation{
			&op.Copy{}, &op.Extrema{}, &separable.FilterOp{}, &recursive.FilterOp{}, &integral.TableOp{},
			&moments.LocalOp{}, &edges.PipelineOp{},
		} {
			if _, ok := b.splitTypes.Load(fmt.Sprintf("%T", expected)); !ok {
				t.Errorf("%s: no %T ran in blocks", name, expected)
			}
		}
	}
}

func TestCannyInBlocksEqualsTheWholeBatch(t *testing.T) {
	const frameCount, channelCount, height, width = 7, 3, 20, 30
	rng := rand.New(rand.NewPCG(1, 1))
	drawBytes := func(limit int, shape ...int) array.View {
		samples := make([]uint8, array.Product(shape))
		for i := range samples {
			samples[i] = uint8(rng.IntN(limit))
		}
		return array.Of(samples, shape...)
	}
	for channelAxis := range 4 {
		image := drawBytes(256, slices.Insert([]int{frameCount, height, width}, channelAxis, channelCount)...)
		for _, mask := range []array.View{drawBytes(40, height, width), drawBytes(40, frameCount, height, width)} {
			options := plan.Canny{Colour: plan.Colour{Axis: &channelAxis}, Sigma: new(1.0), Mask: &mask}
			findEdges := func(b plan.Backend) []bool {
				result := make([]bool, frameCount*height*width)
				if err := gofilters.Canny(b, array.Of(result, frameCount, height, width), image, options); err != nil {
					t.Fatal(err)
				}
				return result
			}
			expected := findEdges(cpu.Backend{})
			for name, b := range map[string]plan.Backend{
				"memory": &splittingBackend{}, "stores": &splittingBackend{usesStores: true},
				"bisection": sampleLimitedBackend(2 * channelCount * height * width),
			} {
				if !slices.Contains(expected, true) || !slices.Equal(findEdges(b), expected) {
					t.Errorf("%s, channel axis %d, mask of shape %v: the edges differ", name, channelAxis, mask.Shape)
				}
			}
		}
	}
}

// sampleLimitedBackend is out of memory for a first input with more than this number of samples.
type sampleLimitedBackend int

func (limit sampleLimitedBackend) Run(operation plan.Operation) error {
	if _, inputs := operation.Arrays(); inputs[0].Size() > int(limit) {
		return fault.Memory
	}
	return cpu.Backend{}.Run(operation)
}
