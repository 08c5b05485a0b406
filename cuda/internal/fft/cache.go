package fft

import (
	"slices"
	"sync"
	"unsafe"

	"gofilters/cuda/internal/cufft"
	"gofilters/cuda/internal/driver"
	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
)

// deviceCache holds the cuFFT plans and the factor tables of one GPU.
type deviceCache struct {
	sync.Mutex
	plans        []cachedPlan // the most recently used is last
	factorTables map[factorTableKey]unsafe.Pointer
}

type cachedPlan struct {
	cufft.Problem
	*cufft.Plan
	isCaptured bool // whether a CUDA graph may refer to its tables, so that it must never be destroyed
}

type factorTableKey struct {
	radices      Radices
	computeDType array.DType
}

var deviceCaches sync.Map // *launch.GPU to *deviceCache

func getCache(g *launch.GPU) *deviceCache {
	cache, ok := deviceCaches.Load(g)
	if !ok {
		cache, _ = deviceCaches.LoadOrStore(g, &deviceCache{factorTables: map[factorTableKey]unsafe.Pointer{}})
	}
	return cache.(*deviceCache)
}

// getPlan returns the plan for problem. If the cache is full, it evicts the least recently used plan that no graph
// refers to.
func (d *deviceCache) getPlan(c *launch.Call, problem cufft.Problem) (*cufft.Plan, error) {
	const maxPlans = 16
	isCapturing := c.Stream.IsCapturing()
	if i := slices.IndexFunc(d.plans, func(p cachedPlan) bool { return p.Problem == problem }); i >= 0 {
		found := d.plans[i]
		found.isCaptured = found.isCaptured || isCapturing
		d.plans = append(slices.Delete(d.plans, i, i+1), found)
		return found.Plan, nil
	}
	i := slices.IndexFunc(d.plans, func(p cachedPlan) bool { return !p.isCaptured })
	if i >= 0 && len(d.plans)-i >= maxPlans && !isCapturing {
		if err := driver.Synchronize(); err != nil {
			return nil, err
		}
		d.plans[i].Destroy()
		d.plans = slices.Delete(d.plans, i, i+1)
	}
	var p *cufft.Plan
	err := driver.WithRelaxedCapture(func() (err error) {
		p, err = cufft.NewPlan(problem, c.Capability, c.Driver)
		return err
	})
	if err == nil {
		d.plans = append(d.plans, cachedPlan{problem, p, isCapturing})
	}
	return p, err
}
