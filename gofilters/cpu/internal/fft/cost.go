package fft

import "math"

// EstimateCost returns the time per sample of a transform of length samples, in units of radix-2 stages.
func EstimateCost(length int) float64 {
	length = max(length, 1)
	_, largePrimeCofactor := factorize(length)
	leafCost := float64(largePrimeCofactor-1) / 4
	if largePrimeCofactor > maxDirectLength {
		leafCost = 4 * math.Log2(float64(2*largePrimeCofactor)) // two transforms of twice the length
	}
	return leafCost + math.Log2(float64(length/largePrimeCofactor))
}
