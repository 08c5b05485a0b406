// Package launch is the infrastructure that every family of GPU operations uses: devices, scratch memory, transfers,
// kernel compilation and caching, and the shared CUDA headers.
//
// A family embeds its .cu and .cuh files in a Sources, declares each entry point with NewKernel, and enqueues it with
// Call.Launch. The compiler checks each argument struct against its Go mirror, and each entry of Sources.Mirrors.
package launch
