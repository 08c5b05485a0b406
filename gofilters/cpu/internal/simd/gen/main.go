// Command gen writes the assembly of package simd, one family of routines for each run. See the go:generate directives
// in that package.
package main

import (
	"flag"
	"log"

	. "github.com/mmcloughlin/avo/build"
)

// families maps a family's name to the function that emits its routines for one instruction set.
var families = map[string]func(isa){}

func main() {
	name := flag.String("family", "", "the routines to generate")
	flag.Parse()
	emit, ok := families[*name]
	if !ok {
		log.Fatalf("unknown family %q", *name)
	}
	ConstraintExpr("amd64")
	emit(avx2)
	emit(avx512)
	Generate()
}
