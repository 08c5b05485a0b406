"""Filters that are sums of separable FIR kernels."""
