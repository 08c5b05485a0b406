package driver

import "unsafe"

var (
	launchCooperative  = declareFunction("cuLaunchCooperativeKernel")
	getMaxActiveBlocks = declareFunction("cuOccupancyMaxActiveBlocksPerMultiprocessor")
)

// GetMaxActiveBlocks returns how many blocks of g can be resident on one multiprocessor.
func (k Kernel) GetMaxActiveBlocks(g Grid) (int, error) {
	var blocks int32
	err := getMaxActiveBlocks.call(uintptr(unsafe.Pointer(&blocks)), uintptr(k), uintptr(g.Threads),
		uintptr(g.SharedBytes))
	return int(blocks), err
}

// LaunchCooperative is Launch for a kernel with grid-wide barriers. It fails unless all blocks of g can be resident.
func (k Kernel) LaunchCooperative(g Grid, s Stream, args unsafe.Pointer) error {
	return launchCooperative.call(uintptr(k), uintptr(g.Blocks), 1, 1, uintptr(g.Threads), 1, 1, uintptr(g.SharedBytes),
		uintptr(s), uintptr(unsafe.Pointer(&args)))
}
