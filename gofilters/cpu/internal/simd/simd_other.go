//go:build !amd64

package simd

func detectHardwareLevel() Level { return Portable }
