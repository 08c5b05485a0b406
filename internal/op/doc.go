// Package op holds what the families of operations share: argument validation, the interfaces for blockwise execution,
// and the operations that belong to no family.
//
// Each family is a subpackage. It validates the options of package plan, designs its filters in float64, and defines
// the plan.Operation types that back ends run. Back ends never see a sigma or the name of a mode.
package op
