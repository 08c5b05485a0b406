module gofilters

go 1.27.0

require (
	golang.org/x/sys v0.51.0
	gonum.org/v1/gonum v0.18.0
)
