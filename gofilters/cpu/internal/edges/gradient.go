package edges

import (
	"iter"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/gofilters/plan"
	"gofilters/internal/hostmem"
	"gofilters/internal/intmath"
	"gofilters/internal/op/edges"
)

// scanTiles calls visit in parallel for each tile of src, with a scanner that fits the tile.
func (s *stages) scanTiles(
	src edges.Frames, g *edges.Sobel, laneDType array.DType, visit func(scanner *sobelScanner, t frameTile),
) {
	const maxPackedRowBytes, packedBytes = 320, 4096
	src = s.ensureRowMajor(src)
	tiling, packedRowCount := newFrameTiling(src, laneDType), 0
	if stride := computePackedWidth(tiling.width, g) * laneDType.Size(); stride <= maxPackedRowBytes {
		packedRowCount = intmath.CeilDiv(tiling.height, intmath.CeilDiv(tiling.height*stride, packedBytes))
		tiling.tileHeight = packedRowCount
	}
	s.runParallel(tiling.pixelCount(), tiling.tileCount(), func(scratch *hostmem.Scratch, tasks iter.Seq[int]) error {
		scanner, err := newSobelScanner(scratch, &src, g, laneDType, tiling.tileWidth, packedRowCount)
		if err != nil {
			return err
		}
		for task := range tasks {
			visit(scanner, tiling.locateTile(task))
		}
		return nil
	})
}

func (s *stages) ComputeGradient(magnitude, angle, src edges.Frames, g *edges.Sobel) {
	computeAngles, size := simd.ComputeGradientAngle.Select(host.Level, g.ComputeDType), g.ComputeDType.Size()
	s.scanTiles(src, g, g.ComputeDType, func(scanner *sobelScanner, t frameTile) {
		scanner.seek(t)
		for y, n, rowCount := t.top, t.right-t.left, scanner.rowCount; y < t.bottom; y += rowCount {
			line := scanner.computeNextLine()
			host.ConvertMatrix(scanner.copy, matrixAt(&magnitude, t.frame, 0, y, t.left), scanner.viewMatrix(line.magnitude),
				rowCount, n)
			if angle.Data == nil {
				continue
			}
			// Whole vectors are written directly if the result's rows are contiguous.
			to, directBytes := matrixAt(&angle, t.frame, 0, y, t.left), 0
			if to.Step == size && rowCount == 1 {
				directBytes = n * size &^ (simd.VectorBytes - 1)
			}
			computeAngles(directBytes/simd.VectorBytes, simd.RealOperand(to.Data), simd.RealOperand(line.gx),
				simd.RealOperand(line.gy))
			if remainingBytes := scanner.lineLength()*size - directBytes; remainingBytes > 0 {
				computeAngles(intmath.CeilDiv(remainingBytes, simd.VectorBytes),
					simd.RealOperand(line.magnitude), simd.RealOperand(host.At(line.gx, directBytes)),
					simd.RealOperand(host.At(line.gy, directBytes)))
				to.Data = host.At(to.Data, directBytes)
				host.ConvertMatrix(scanner.copy, to, scanner.viewMatrix(line.magnitude), rowCount, n-directBytes/size)
			}
		}
	})
}

func (s *stages) SuppressNonMaxima(dst, magnitude, angle edges.Frames) {
	diagonal, vertical := edges.ComputeSectorAngles()
	angle = s.ensureRowMajor(angle)
	zeroPadded := &edges.Sobel{Radius: 1, Mode: plan.Constant}
	s.scanTiles(magnitude, zeroPadded, dst.DType, func(scanner *sobelScanner, t frameTile) {
		scanner.setSample(scanner.constants, 0, diagonal)
		scanner.setSample(scanner.constants, 1, vertical)
		scanner.seek(t)
		angles, suppressed := scanner.viewMatrix(scanner.differenced), scanner.viewMatrix(scanner.smoothed)
		for y, n, rowCount := t.top, t.right-t.left, scanner.rowCount; y < t.bottom; y += rowCount {
			scanner.fillWindow(0)
			above, row, below := scanner.locateWindowRow(0, 0), scanner.locateWindowRow(0, 1), scanner.locateWindowRow(0, 2)
			host.ConvertMatrix(scanner.copy, angles, matrixAt(&angle, t.frame, 0, y, t.left), rowCount, n)
			scanner.lines = simd.EdgeLines{suppressed.Data, nil, scanner.constants, row, above, below, angles.Data}
			scanner.routines.SuppressNonMaxima(&scanner.lines, scanner.lineLength()*scanner.size, 0)
			host.ConvertMatrix(scanner.copy, matrixAt(&dst, t.frame, 0, y, t.left), suppressed, rowCount, n)
			scanner.advanceRow()
		}
	})
}
