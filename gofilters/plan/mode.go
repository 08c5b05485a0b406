package plan

import (
	"slices"

	"gofilters/gofilters/fault"
)

// Mode specifies how a line a b c d is extended beyond its ends.
type Mode uint8

// The border modes of scipy.ndimage.
const (
	Reflect  Mode = iota // d c b a | a b c d | d c b a
	Constant             // k k k k | a b c d | k k k k
	Nearest              // a a a a | a b c d | d d d d
	Mirror               //   d c b | a b c d | c b a
	Wrap                 // a b c d | a b c d | a b c d
)

var modeNames = []string{"reflect", "constant", "nearest", "mirror", "wrap"}

var modeSynonyms = map[string]Mode{"grid-mirror": Reflect, "grid-constant": Constant, "grid-wrap": Wrap}

// ParseMode returns the mode with one of SciPy's names, or a fault.Value error for an unknown name.
func ParseMode(name string) (Mode, error) {
	if i := slices.Index(modeNames, name); i >= 0 {
		return Mode(i), nil
	}
	if mode, ok := modeSynonyms[name]; ok {
		return mode, nil
	}
	return 0, fault.Value.Errorf("mode must be one of %q, got %q", modeNames, name)
}

func (m Mode) String() string { return modeNames[m] }

// Check returns a fault.Value error if m is not one of the modes.
func (m Mode) Check() error {
	if m > Wrap {
		return fault.Value.Errorf("mode must be one of %q, got number %d", modeNames, uint8(m))
	}
	return nil
}
