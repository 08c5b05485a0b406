package simd

import "golang.org/x/sys/cpu"

// register sets the float32 and float64 implementations for level l.
func (r *Routines[Routine]) register(l Level, single, double Routine) {
	r[l] = [2]Routine{single, double}
}

func detectHardwareLevel() Level {
	x := &cpu.X86
	switch {
	case !x.HasAVX2 || !x.HasFMA || !x.HasBMI2:
		return Portable
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512BW && x.HasAVX512VL:
		return AVX512
	default:
		return AVX2
	}
}
