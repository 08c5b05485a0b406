package recursive

import (
	"encoding/binary"
	"math"

	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/memo"
	"gofilters/internal/op"
)

// DesignCascade returns the plan of r for an array of the given shape. It returns a fault.Value error if the sections
// are malformed, unstable or of a total order above MaxOrder.
func DesignCascade(r plan.Recursive, shape []int) (*IIRPlan, error) {
	axes, err := op.ResolveDomain(r.Domain, shape, plan.Reflect)
	if err != nil {
		return nil, err
	}
	filter, err := getCascadeFilter(r)
	if err != nil {
		return nil, err
	}
	passes := make([]Pass, len(axes))
	for i, axis := range axes {
		passes[i] = Pass{filter, axis.Index, axis.Mode}
	}
	return newIIRPlan(passes, r.Cval), nil
}

// cascadeCache holds nil for an unstable filter.
var cascadeCache memo.Cache[string, *StateSpaceFilter]

func getCascadeFilter(r plan.Recursive) (*StateSpaceFilter, error) {
	if r.Direction > plan.Backward {
		return nil, fault.Value.Errorf("direction must be Both, Forward or Backward, got number %d", r.Direction)
	}
	if len(r.Sections) == 0 {
		return nil, fault.Value.Errorf("sos must have at least one section, got none")
	}
	key, order := append(make([]byte, 0, 256), byte(r.Direction)), 0
	for _, s := range r.Sections {
		if err := checkSection(s); err != nil {
			return nil, err
		}
		order += getSectionOrder(s)
		key = append(key, byte(getSectionOrder(s)))
		for k := range getSectionOrder(s) + 1 {
			key = binary.NativeEndian.AppendUint64(key, math.Float64bits(getCoefficient(s.B, k)))
			key = binary.NativeEndian.AppendUint64(key, math.Float64bits(getCoefficient(s.A, k)))
		}
	}
	if order > MaxOrder {
		return nil, fault.Value.Errorf("sos must be of an order up to %d, got order %d", MaxOrder, order)
	}
	filter := cascadeCache.Get(string(key), func() *StateSpaceFilter { return designCascadeFilter(r) })
	switch {
	case filter == nil:
		return nil, fault.Value.Errorf("sos is unstable: a pole lies on or outside the unit circle, "+
			"or within rounding of it; got %v", r.Sections)
	case !op.AreFinite([]float64{filter.norm}):
		return nil, fault.Value.Errorf("sos has a gain that overflows; got %v", r.Sections)
	}
	return filter, nil
}

func checkSection(s plan.Section) error {
	switch {
	case len(s.B) == 0 || len(s.A) == 0:
		return fault.Value.Errorf("sos must have coefficients in both b and a, got %v", s)
	case !op.AreFinite(s.B) || !op.AreFinite(s.A):
		return fault.Value.Errorf("sos must be finite, got %v", s)
	case s.A[0] == 0:
		return fault.Value.Errorf("sos must have a denominator that starts with a number other than 0, got a = %v", s.A)
	}
	return nil
}

func getSectionOrder(s plan.Section) int {
	order := max(len(s.B), len(s.A)) - 1
	for order > 0 && getCoefficient(s.B, order) == 0 && getCoefficient(s.A, order) == 0 {
		order--
	}
	return order
}

func getCoefficient(polynomial []float64, k int) float64 {
	if k < len(polynomial) {
		return polynomial[k]
	}
	return 0
}

func normalizeSection(s plan.Section) (part section) {
	for k := range getSectionOrder(s) + 1 {
		part.b = append(part.b, toDoubleDouble(getCoefficient(s.B, k)).div(toDoubleDouble(s.A[0])))
		part.a = append(part.a, toDoubleDouble(getCoefficient(s.A, k)).div(toDoubleDouble(s.A[0])))
	}
	return part
}

func designCascadeFilter(r plan.Recursive) *StateSpaceFilter {
	sections := make([]section, len(r.Sections))
	for i, s := range r.Sections {
		sections[i] = normalizeSection(s)
	}
	s, isStable := newBasis(sections)
	switch {
	case !isStable:
		return nil
	case r.Direction == plan.Forward:
		return newStateSpaceFilter(s, s.projectCascade(sections), 1, 0)
	case r.Direction == plan.Backward:
		return newStateSpaceFilter(s, s.projectCascade(sections), 0, 1)
	default:
		return newStateSpaceFilter(s, s.projectForwardBackward(sections), 1, 1)
	}
}
