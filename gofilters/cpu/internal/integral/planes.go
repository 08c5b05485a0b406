package integral

import (
	"iter"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/internal/hostmem"
	"gofilters/internal/intmath"
	"gofilters/internal/op"
)

// planeSummer computes each row of a table as the prefix sum of the running column totals. Each plane is split into
// bands of rows, which are indexed consecutively across planes.
type planeSummer struct {
	*prefixSummer
	height, width, pad        int
	channelCount              int // the lines interleaved in a row; width includes them
	bandHeight, bandsPerPlane int
	bandCount                 int // in all planes
	rowBytes                  int // of totals
}

// SumPlanes computes the prefix sums along the last two axes.
func (w prefixSumBackend) SumPlanes(dst, src array.View, accumulator array.DType) error {
	return sumPlanes(w.Workspace, dst, src, accumulator, src.Rank()-2)
}

// sumPlanes computes the prefix sums along axis and axis+1.
func sumPlanes(w *host.Workspace, dst, src array.View, accumulator array.DType, axis int) error {
	const minBandHeight, bandSamples, maxOnePassWorkers = 32, 1 << 16, 3
	lines := op.NewAxisLayout(src.Shape, axis)
	p := &planeSummer{prefixSummer: newPrefixSummer(dst, src, accumulator), height: lines.Length, width: lines.Inner}
	p.channelCount = p.width / src.Shape[axis+1]
	p.pad, p.bandHeight = dst.Shape[axis]-p.height, max(minBandHeight, bandSamples/p.width)
	p.bandsPerPlane, p.rowBytes = intmath.CeilDiv(p.height, p.bandHeight), host.AlignUp(p.width*p.size)
	p.bandCount = lines.Outer * p.bandsPerPlane
	// Only integer sums are independent of the order of addition.
	if p.bandsPerPlane > 1 && w.MaxWorkers() <= maxOnePassWorkers && accumulator.IsExact() && dst.Data != src.Data {
		return p.sumInOnePass(w)
	}
	return p.sumInTwoPasses(w)
}

// sumInOnePass gives each worker its own column totals, to which it also adds the bands that other workers write.
func (p *planeSummer) sumInOnePass(w *host.Workspace) error {
	return w.RunParallel(w.MaxWorkers(), p.bandCount, func(tasks iter.Seq[int]) error {
		scratch := hostmem.Scratch{Budget: w.Scratch.Budget}
		defer scratch.Release()
		columnTotals, err := scratch.Get(2 * p.rowBytes)
		if err != nil {
			return err
		}
		next := 0
		for band := range tasks {
			if first := band - band%p.bandsPerPlane; next <= first {
				p.clear(columnTotals, p.width)
				next = first
			}
			for ; next < band; next++ {
				p.addBand(columnTotals, next)
			}
			p.writeBand(columnTotals, band)
			next++
		}
		return nil
	})
}

// sumInTwoPasses first computes the column totals at the end of each band, and then writes the bands.
func (p *planeSummer) sumInTwoPasses(w *host.Workspace) error {
	scratch := hostmem.Scratch{Budget: w.Scratch.Budget}
	defer scratch.Release()
	carryCount := p.bandCount - p.bandCount/p.bandsPerPlane // every band but the last of each plane
	totals, err := scratch.Get(carryCount * p.rowBytes)
	if err != nil {
		return err
	}
	locateCarry := func(band int) *byte { return host.At(totals, (band-band/p.bandsPerPlane)*p.rowBytes) }
	err = w.ParallelFor(p.src.Size(), carryCount, 0, func(task int, _ *byte) {
		band := task + task/(p.bandsPerPlane-1)
		p.clear(locateCarry(band), p.width)
		p.addBand(locateCarry(band), band)
	})
	if err != nil {
		return err
	}
	for band := range p.bandCount {
		if bandInPlane := band % p.bandsPerPlane; bandInPlane > 0 && bandInPlane < p.bandsPerPlane-1 {
			p.addTotals(locateCarry(band), locateCarry(band-1), p.width)
		}
	}
	return w.ParallelFor(p.src.Size(), p.bandCount, 2*p.rowBytes, func(band int, columnTotals *byte) {
		if band%p.bandsPerPlane > 0 {
			p.copy(columnTotals, locateCarry(band-1), p.width)
		} else {
			p.clear(columnTotals, p.width)
		}
		p.writeBand(columnTotals, band)
	})
}

// locateBand returns the plane of band, and its range of rows.
func (p *planeSummer) locateBand(band int) (plane, start, stop int) {
	start = band % p.bandsPerPlane * p.bandHeight
	return band / p.bandsPerPlane, start, min(start+p.bandHeight, p.height)
}

func (p *planeSummer) addBand(columnTotals *byte, band int) {
	for plane, y, stop := p.locateBand(band); y < stop; y++ {
		p.add(columnTotals, locateSample(p.src, (plane*p.height+y)*p.width), p.width)
	}
}

// writeBand adds band to columnTotals and writes its rows of the table. columnTotals must be followed by a buffer of
// one row.
func (p *planeSummer) writeBand(columnTotals *byte, band int) {
	plane, start, stop := p.locateBand(band)
	margin := p.pad * p.channelCount
	locateRow := func(y int) int { return (plane*(p.height+p.pad) + y + p.pad) * (p.width + margin) }
	clearRowStart := func(y, n int) { clear(host.SliceAt[byte](locateSample(p.dst, locateRow(y)), n*p.dst.DType.Size())) }
	if start == 0 {
		clearRowStart(-p.pad, p.pad*(p.width+margin))
	}
	for y := start; y < stop; y++ {
		p.add(columnTotals, locateSample(p.src, (plane*p.height+y)*p.width), p.width)
		clearRowStart(y, margin)
		p.scanIntoTable(locateRow(y)+margin, columnTotals, host.At(columnTotals, p.rowBytes), p.channelCount, p.width, 1)
	}
}
