package plan

import (
	"fmt"
)

// PerAxis is a parameter with a value for each filtered axis. Its zero value stands for the parameter's default.
type PerAxis[T any] struct {
	all           T
	each          []T
	isSet, isList bool
}

// All sets the same value for every axis.
func All[T any](value T) PerAxis[T] { return PerAxis[T]{all: value, isSet: true} }

// Each sets one value for each filtered axis, in the order in which the axes are listed.
func Each[T any](values ...T) PerAxis[T] {
	return PerAxis[T]{each: values, isSet: true, isList: true}
}

func (p PerAxis[T]) String() string {
	if p.isList {
		return fmt.Sprint(p.each)
	}
	return fmt.Sprint(p.all)
}

// IsSet reports whether p is not the zero value.
func (p PerAxis[T]) IsSet() bool { return p.isSet }

// IsList reports whether p comes from Each.
func (p PerAxis[T]) IsList() bool { return p.isList }

// Values returns the list of values, or a slice with the single value.
func (p PerAxis[T]) Values() []T {
	if p.isList {
		return p.each
	}
	return []T{p.all}
}

// At returns the value for filtered axis number i, or fallback if p is not set. It panics if p is a shorter list.
func (p PerAxis[T]) At(i int, fallback T) T {
	switch {
	case p.isList:
		return p.each[i]
	case p.isSet:
		return p.all
	default:
		return fallback
	}
}

// Domain specifies the axes along which a filter runs, and the border extension.
type Domain struct {
	Axes []int         // nil for all; negative numbers count from the last
	Mode PerAxis[Mode] // Reflect, unless the filter names another default
	Cval complex128    // the constant outside the array in mode Constant
	Poll Poll          // if set, can interrupt the design of a long kernel
}
