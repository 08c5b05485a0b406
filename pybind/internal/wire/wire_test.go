package wire

import (
	"errors"
	"slices"
	"testing"

	"gofilters/gofilters/fault"
	"gofilters/pybind/internal/wire/wiretest"
)

func newTestReader(arguments ...any) *Reader { return new(NewReader(wiretest.Marshal(arguments))) }

func TestFinishChecksArgumentCount(t *testing.T) {
	for _, test := range []struct {
		arguments []any
		expected  string
	}{
		{[]any{1}, "sigma must be a real number, got nothing"},
		{[]any{1, 2.5}, ""},
		{[]any{1, 2.5, "wrap", nil}, `the request has unread arguments: ["wrap", None]`},
		{[]any{"x", "y", 3}, `order must be an integer, got "x"`},
	} {
		r := newTestReader(test.arguments...)
		r.ReadScalar("order", Int)
		r.ReadScalar("sigma", Float)
		err := r.Finish()
		if test.expected == "" && err == nil {
			continue
		}
		if !errors.Is(err, fault.Type) || err.Error() != test.expected {
			t.Errorf("arguments %v: got error %v, expected %q", test.arguments, err, test.expected)
		}
	}
}

func TestTraceListsArgumentsInOrder(t *testing.T) {
	r := newTestReader("operation", nil, []any{1, 2}, 0.5, 1.5)
	r.ReadScalar("operation", String)
	r.StartTrace()
	r.SkipNone("spacing")
	r.SkipNone("axes")
	r.ReadList("axes", Int)
	r.ReadRemaining("weights", Float)
	expected := []TraceEntry{{"spacing", "None"}, {"axes", "[1, 2]"}, {"weights", "[0.5, 1.5]"}}
	if err := r.Finish(); err != nil || !slices.Equal(r.Trace(), expected) {
		t.Errorf("got trace %v and error %v, expected %v", r.Trace(), err, expected)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(wiretest.Marshal([]any{1, 1 << 40, 2.5, "text", nil, []any{[]any{}}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		v, rest, ok := Parse(data)
		if !ok {
			return
		}
		if len(rest)+len(v.body) >= len(data) || v.String() == "" {
			t.Errorf("Parse(%q) returned %v and the remainder %q", data, v, rest)
		}
		if n, ok := v.ToInt(); ok {
			if x, _ := v.ToFloat(); x != float64(n) {
				t.Errorf("%v converts to the integer %d but the float %v", v, n, x)
			}
		}
	})
}
