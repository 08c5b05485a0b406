package main

import "slices"

// formula describes a routine as straight-line arithmetic on vectors of 64 bytes. The routine runs it iterationCount
// times, and advances each operand by its step after every iteration. One description yields the AVX-512 and AVX2
// assembly (formula_assembly.go) and the portable fallback (formula_portable.go).
type formula struct {
	p          precision
	isPortable bool
	operands   []*stridedOperand
	nodes      []node
	usesStride bool // whether the routine has a stride parameter
}

// definition is a routine of package simd. Its parameters are iterationCount, the operands in the order of their
// creation, and a stride in bytes if the formula uses one.
type definition struct {
	name, doc string
	describe  func(f *formula)
}

// newFormulaFamily returns the entry of families that emits definitions.
func newFormulaFamily(family string, definitions ...definition) func(isa) {
	return func(s isa) {
		for _, d := range definitions {
			for _, p := range precisions {
				f := &formula{p: p}
				d.describe(f)
				f.assemble(s, d.name)
			}
		}
		if s.isAVX512() {
			writePortableFiles(family, definitions)
		}
	}
}

const vectorBytes = 64

// value identifies the result of a node by the node's index.
type value int

type complexValue struct{ re, im value }

type opcode int

const (
	opLoad opcode = iota
	opScalar
	opConstant
	opBits
	opStore
	opPrefetch
	opAdd
	opSub
	opMul
	opDiv
	opMin
	opMax
	opMulAdd
	opMulSub
	opSqrt
	opRound
	opSelectIfLess
	opApproximateInverseSqrt
	opAnd
	opOr
	opShiftLeft
	opShiftRight
	opCall
)

type node struct {
	op                opcode
	args              []value
	operand           *stridedOperand
	strideCount, slot int
	half              int // see interleaveHalves
	number            float64
	bits              uint64
	function          string
}

// stridedOperand is a parameter of type simd.Operand. It holds either vectors or scalars.
type stridedOperand struct {
	f             *formula
	name          string
	holdsVectors  bool
	isAccumulator bool // see addAccumulator
}

func (f *formula) push(n node) value {
	f.nodes = append(f.nodes, n)
	return value(len(f.nodes) - 1)
}

// pushUnique is push for a constant or scalar, and reuses an equal node if there is one.
func (f *formula) pushUnique(n node) value {
	isEqual := func(m node) bool {
		return m.op == n.op && m.operand == n.operand && m.slot == n.slot && m.number == n.number && m.bits == n.bits
	}
	if i := slices.IndexFunc(f.nodes, isEqual); i >= 0 {
		return value(i)
	}
	return f.push(n)
}

func (f *formula) apply(op opcode, args ...value) value { return f.push(node{op: op, args: args}) }

func (f *formula) addOperand(name string) *stridedOperand {
	f.operands = append(f.operands, &stridedOperand{f: f, name: name})
	return f.operands[len(f.operands)-1]
}

// addAccumulator adds an operand of running totals that stay in registers. AVX2 accumulates both halves of a vector
// into the first half.
func (f *formula) addAccumulator(name string) *stridedOperand {
	s := f.addOperand(name)
	s.isAccumulator = true
	return s
}

// load reads the operand's vector at index slot.
func (s *stridedOperand) load(slot int) value { return s.access(opLoad, 0, slot) }

func (s *stridedOperand) store(slot int, x value) { s.access(opStore, 0, slot, x) }

func (s *stridedOperand) loadComplex() complexValue { return complexValue{s.load(0), s.load(1)} }

func (s *stridedOperand) storeComplex(z complexValue) {
	s.store(0, z.re)
	s.store(1, z.im)
}

// update replaces the vector x at index slot by op(x, y). With a step of 0 this is a reduction.
func (s *stridedOperand) update(slot int, op func(x, y value) value, y value) {
	s.store(slot, op(s.load(slot), y))
}

// prefetch requests the vector that a contiguous operand loads 64 vectors later.
func (s *stridedOperand) prefetch(strideCount int) {
	const prefetchDistance = 64
	if !s.f.isPortable {
		s.access(opPrefetch, strideCount, prefetchDistance)
	}
}

// access appends a memory operation on the vector at byte offset strideCount*stride + slot*vectorBytes.
func (s *stridedOperand) access(op opcode, strideCount, slot int, args ...value) value {
	s.holdsVectors, s.f.usesStride = true, s.f.usesStride || strideCount > 0
	return s.f.push(node{op: op, args: args, operand: s, strideCount: strideCount, slot: slot})
}

// loadScalar broadcasts the operand's float at index slot.
func (s *stridedOperand) loadScalar(slot int) value {
	return s.f.pushUnique(node{op: opScalar, operand: s, slot: slot})
}

func (f *formula) constant(x float64) value { return f.pushUnique(node{op: opConstant, number: x}) }

func (f *formula) add(a, b value) value { return f.apply(opAdd, a, b) }
func (f *formula) sub(a, b value) value { return f.apply(opSub, a, b) }
func (f *formula) mul(a, b value) value { return f.apply(opMul, a, b) }
func (f *formula) div(a, b value) value { return f.apply(opDiv, a, b) }
func (f *formula) sqrt(a value) value   { return f.apply(opSqrt, a) }

// The arguments of min and max must not be NaN.
func (f *formula) min(a, b value) value { return f.apply(opMin, a, b) }
func (f *formula) max(a, b value) value { return f.apply(opMax, a, b) }

// mulAdd is c + a*b, and mulSub is c - a*b.
func (f *formula) mulAdd(a, b, c value) value { return f.apply(opMulAdd, a, b, c) }
func (f *formula) mulSub(a, b, c value) value { return f.apply(opMulSub, a, b, c) }

// round rounds to the nearest integer, ties to even.
func (f *formula) round(a value) value { return f.apply(opRound, a) }

// selectIfLess is x where a < b, and y elsewhere.
func (f *formula) selectIfLess(a, b, x, y value) value { return f.apply(opSelectIfLess, a, b, x, y) }

func (f *formula) addComplex(a, b complexValue) complexValue {
	return complexValue{f.add(a.re, b.re), f.add(a.im, b.im)}
}
func (f *formula) subComplex(a, b complexValue) complexValue {
	return complexValue{f.sub(a.re, b.re), f.sub(a.im, b.im)}
}
func (f *formula) scale(a complexValue, x value) complexValue {
	return complexValue{f.mul(a.re, x), f.mul(a.im, x)}
}

// scaleAdd is c + a*x.
func (f *formula) scaleAdd(a complexValue, x value, c complexValue) complexValue {
	return complexValue{f.mulAdd(a.re, x, c.re), f.mulAdd(a.im, x, c.im)}
}

func (f *formula) mulComplex(a, b complexValue) complexValue {
	return complexValue{f.mulSub(a.im, b.im, f.mul(a.re, b.re)), f.mulAdd(a.im, b.re, f.mul(a.re, b.im))}
}

func (f *formula) squaredMagnitude(a complexValue) value {
	return f.mulAdd(a.im, a.im, f.mul(a.re, a.re))
}
