package main

import (
	"fmt"
	"log"
	"math"
	"slices"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// assembler emits the assembly of a formula. It allocates the vector registers itself, because avo cannot spill.
type assembler struct {
	*formula
	isa
	registers      []Op
	registerValues []value // for each register
	spilled        map[value]Mem
	accumulators   []registerAccumulator
	pointers       map[*stridedOperand]reg.GPVirtual
	strides        map[int]reg.GPVirtual // the odd multiples of the stride
	nodeIndex      int                   // the index of the node being emitted
	pinned         []int                 // the registers that this node uses
}

// registerAccumulator is a vector of an accumulator operand, with its dedicated register.
type registerAccumulator struct {
	node
	register Op
}

const (
	noValue   value = -1
	neverUsed       = math.MaxInt
)

func (f *formula) formatParameters(operandType string) string {
	names := make([]string, len(f.operands))
	for i, s := range f.operands {
		names[i] = s.name
	}
	list := "iterationCount int, " + strings.Join(names, ", ") + " " + operandType
	if f.usesStride {
		list += ", stride int"
	}
	return list
}

func unexportName(name string) string { return strings.ToLower(name[:1]) + name[1:] }

func formatAssemblyName(name string, p precision, s isa) string {
	return unexportName(name) + "F" + p.name + s.name
}

func (f *formula) assemble(s isa, name string) {
	TEXT(formatAssemblyName(name, f.p, s), 0, "func("+f.formatParameters("struct{ Data *byte; Step int }")+")")
	Pragma("noescape")
	a := newAssembler(f, s)
	emitIteration := a.emitBody
	if !s.isAVX512() {
		if interleaved := f.interleaveHalves(); interleaved != nil {
			a.formula = interleaved
		} else {
			emitIteration = a.emitHalvesLoop
		}
	}
	emitCountedLoop(loadArgument("iterationCount"), func() {
		emitIteration()
		for _, s := range f.operands {
			step, err := Param(s.name).Field("Step").Resolve()
			if err != nil {
				log.Fatal(err)
			}
			ADDQ(step.Addr, a.pointers[s])
		}
	})
	for _, t := range a.accumulators {
		VMOVUPS(t.register, a.addressOf(t.node))
	}
	endRoutine()
}

func newAssembler(f *formula, s isa) *assembler {
	a := &assembler{
		formula: f, isa: s,
		spilled: map[value]Mem{}, pointers: map[*stridedOperand]reg.GPVirtual{}, strides: map[int]reg.GPVirtual{},
	}
	for _, r := range reg.Vector.Registers() {
		if int(r.Size()) == s.registerBytes && (s.isAVX512() || r.PhysicalIndex() < 16) {
			a.registers, a.registerValues = append(a.registers, r), append(a.registerValues, noValue)
		}
	}
	for _, s := range f.operands {
		a.pointers[s] = GP64()
		Load(Param(s.name).Field("Data"), a.pointers[s])
	}
	for _, n := range f.nodes {
		if n.op == opLoad && n.operand.isAccumulator {
			a.accumulators, a.registers, a.registerValues = append(a.accumulators, registerAccumulator{n, a.registers[0]}),
				a.registers[1:], a.registerValues[1:]
			VMOVUPS(a.addressOf(n), a.locate(n))
		}
		if odd := n.strideCount / max(n.strideCount&-n.strideCount, 1); odd > 0 && a.strides[odd] == nil {
			a.strides[odd] = loadArgument("stride")
			IMUL3Q(U8(odd), a.strides[odd], a.strides[odd])
		}
	}
	return a
}

// emitHalvesLoop emits a loop that runs the body on each 32-byte half of the vectors.
func (a *assembler) emitHalvesLoop() {
	advance := func(bytes int) {
		for _, s := range a.operands {
			if s.holdsVectors {
				ADDQ(I8(bytes), a.pointers[s])
			}
		}
	}
	halfCount := GP64()
	MOVQ(U32(2), halfCount)
	emitCountedLoop(halfCount, func() {
		a.emitBody()
		advance(a.registerBytes)
	})
	advance(-vectorBytes)
}

func (a *assembler) emitBody() {
	for i, n := range a.nodes {
		if !n.isBroadcast() {
			a.nodeIndex, a.pinned = i, nil
			a.emit(n)
		}
	}
}

// isBroadcast reports whether the node is rematerialised from memory instead of being spilled.
func (n node) isBroadcast() bool { return n.op == opScalar || n.op == opConstant || n.op == opBits }

// findNextUse returns the index of the first node at or after from that reads v, or neverUsed.
func (a *assembler) findNextUse(v value, from int) int {
	if i := slices.IndexFunc(a.nodes[from:], func(n node) bool { return slices.Contains(n.args, v) }); i >= 0 {
		return from + i
	}
	return neverUsed
}

// allocateRegister returns a register for v. It evicts the value whose next use is furthest (Belady's algorithm).
func (a *assembler) allocateRegister(v value) Op {
	best, furthest := -1, -1
	for r, held := range a.registerValues {
		if use := a.findNextUse(held, a.nodeIndex); use > furthest && !slices.Contains(a.pinned, r) {
			best, furthest = r, use
		}
	}
	old := a.registerValues[best]
	if _, saved := a.spilled[old]; furthest != neverUsed && !saved && !a.nodes[old].isBroadcast() {
		a.spilled[old] = AllocLocal(a.registerBytes)
		VMOVUPS(a.registers[best], a.spilled[old])
	}
	a.registerValues[best], a.pinned = v, append(a.pinned, best)
	return a.registers[best]
}

// ensureInRegister returns the register that holds v, and loads v if none does.
func (a *assembler) ensureInRegister(v value) Op {
	if r := slices.Index(a.registerValues, v); r >= 0 {
		a.pinned = append(a.pinned, r)
		return a.registers[r]
	}
	r := a.allocateRegister(v)
	switch n := a.nodes[v]; n.op {
	case opScalar:
		a.p.broadcast(Mem{Base: a.pointers[n.operand], Disp: n.slot * a.p.size}, r)
	case opConstant, opBits:
		a.p.broadcast(a.defineLiteral(n), r)
	default:
		VMOVUPS(a.spilled[v], r)
	}
	return r
}

var literals = map[uint64]Mem{}

func (a *assembler) defineLiteral(n node) Mem {
	bits := n.bits | math.Float64bits(n.number)
	if a.p.size == 4 {
		bits = n.bits | uint64(math.Float32bits(float32(n.number)))
	}
	if _, ok := literals[bits]; !ok {
		literals[bits] = ConstData(fmt.Sprintf("x%x", bits), U64(bits))
	}
	return literals[bits]
}

func (a *assembler) addressOf(n node) Mem {
	m := Mem{Base: a.pointers[n.operand], Disp: n.slot*vectorBytes + n.half*a.registerBytes}
	if scale := n.strideCount & -n.strideCount; scale > 0 {
		m = m.Idx(a.strides[n.strideCount/scale], uint8(scale))
	}
	return m
}

// locate returns the register or memory operand that the load or store n accesses.
func (a *assembler) locate(n node) Op {
	for _, t := range a.accumulators {
		if t.operand == n.operand && t.slot == n.slot {
			return t.register
		}
	}
	return a.addressOf(n)
}

// selectInstruction returns the instruction for the formula's precision.
func (a *assembler) selectInstruction(single, double func(...Op)) func(...Op) {
	return []func(...Op){single, double}[a.selectByPrecision(0, 1)]
}

func (a *assembler) emit(n node) {
	x := make([]Op, len(n.args))
	for i, v := range n.args {
		x[i] = a.ensureInRegister(v)
	}
	binary := map[opcode]func(...Op){
		opAdd: a.p.add, opSub: a.p.sub, opMul: a.p.mul, opDiv: a.p.div, opAnd: VANDPS, opOr: VORPS,
		opMin: a.selectInstruction(VMINPS, VMINPD), opMax: a.selectInstruction(VMAXPS, VMAXPD),
	}
	switch n.op {
	case opLoad:
		VMOVUPS(a.locate(n), a.allocateResult())
	case opStore:
		VMOVUPS(x[0], a.locate(n))
	case opPrefetch:
		PREFETCHT0(a.addressOf(n))
	case opMulAdd:
		a.emitFMA(n, x, a.p.fma, a.selectInstruction(VFMADD213PS, VFMADD213PD))
	case opMulSub:
		a.emitFMA(n, x, a.selectInstruction(VFNMADD231PS, VFNMADD231PD), a.selectInstruction(VFNMADD213PS, VFNMADD213PD))
	case opSqrt:
		a.p.sqrt(x[0], a.allocateResult())
	case opShiftLeft:
		a.selectInstruction(VPSLLD, VPSLLQ)(U8(n.slot), x[0], a.allocateResult())
	case opShiftRight:
		a.selectInstruction(VPSRLD, VPSRLQ)(U8(n.slot), x[0], a.allocateResult())
	case opRound:
		a.isa.round(a.p, roundNearest, x[0], a.allocateResult())
	case opApproximateInverseSqrt, opSelectIfLess:
		if a.isAVX512() {
			a.emitAVX512(n.op, x, a.allocateResult())
		} else {
			a.emitAVX2(n.op, x, a.allocateResult())
		}
	default:
		binary[n.op](x[1], x[0], a.allocateResult())
	}
}

func (a *assembler) allocateResult() Op { return a.allocateRegister(value(a.nodeIndex)) }

func (a *assembler) emitAVX512(op opcode, x []Op, result Op) {
	switch op {
	case opApproximateInverseSqrt:
		VRSQRT14PS(x[0], result)
	default:
		a.p.cmp(lessThan, x[1], x[0], reg.K1)
		a.selectInstruction(VBLENDMPS, VBLENDMPD)(x[2], x[3], reg.K1, result)
	}
}

func (a *assembler) emitAVX2(op opcode, x []Op, result Op) {
	switch op {
	case opApproximateInverseSqrt:
		VRSQRTPS(x[0], result)
	default:
		a.p.cmp(lessThan, x[1], x[0], result)
		VBLENDVPS(result, x[2], x[3], result)
	}
}

// emitFMA emits a multiply-add. It overwrites the addend or a factor if that value has no later use.
func (a *assembler) emitFMA(n node, x []Op, overwriteAddend, overwriteFactor func(...Op)) {
	for _, i := range []int{2, 0, 1} {
		if a.findNextUse(n.args[i], a.nodeIndex+1) != neverUsed {
			continue
		}
		a.registerValues[slices.Index(a.registerValues, n.args[i])] = value(a.nodeIndex)
		if i == 2 {
			overwriteAddend(x[0], x[1], x[2])
		} else {
			overwriteFactor(x[2], x[1-i], x[i])
		}
		return
	}
	result := a.allocateResult()
	VMOVAPS(x[2], result)
	overwriteAddend(x[0], x[1], result)
}
