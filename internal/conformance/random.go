package conformance

import (
	"math/rand/v2"
)

func choose[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func drawShape(rng *rand.Rand) []int {
	draw := func(maxExtent int) int { return 1 + rng.IntN(maxExtent) }
	return choose(rng,
		[]int{draw(9000)}, []int{draw(90), draw(600)}, []int{draw(700), draw(5)}, []int{draw(4), draw(900)},
		[]int{draw(70), draw(200), draw(4)}, []int{draw(30), draw(40), draw(70)}, []int{draw(200), draw(9), draw(9)},
		[]int{draw(6), draw(12), draw(20), draw(40)}, []int{draw(3), draw(5), draw(4), draw(6), draw(30)},
	)
}

func drawAxes(rng *rand.Rand, rank int) []int {
	if rng.IntN(2) == 0 {
		return rng.Perm(rank)
	}
	return rng.Perm(rank)[:1+rng.IntN(rank)]
}
