// Package wire decodes the requests that Python sends: tuples in version 2 of Python's marshal format.
//
// Values stay in their encoded form until they are converted, so decoding allocates only for the converted slices.
package wire

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unsafe"
)

// The type codes of the marshal format.
const (
	tagNone    = 'N'
	tagFalse   = 'F'
	tagTrue    = 'T'
	tagInt     = 'i' // 32 bits
	tagLong    = 'l' // a signed count of 15-bit digits, least significant first
	tagFloat   = 'g'
	tagComplex = 'y'
	tagString  = 'u'
	tagTuple   = '('
	tagList    = '['
)

// intBytes is the encoded size of a tagInt value, the most frequent type, which has fast paths.
const intBytes = 5

// Value is an encoded Python object. The zero Value stands for a missing or malformed one, and converts to no type.
type Value struct {
	tag   byte
	count int // of bytes, digits or items; for tagInt, the integer
	body  []byte
}

// Parse returns the first value in data and the bytes after it. ok is false if data is malformed or nested too deeply.
func Parse(data []byte) (v Value, rest []byte, ok bool) { return parse(data, 0) }

func parse(data []byte, depth int) (v Value, rest []byte, ok bool) {
	const maxDepth = 8
	if len(data) == 0 || depth > maxDepth {
		return Value{}, nil, false
	}
	v.tag, data = data[0], data[1:]
	switch v.tag {
	case tagInt, tagLong, tagString, tagTuple, tagList:
		if len(data) < 4 {
			return Value{}, nil, false
		}
		v.count, data = int(int32(binary.LittleEndian.Uint32(data))), data[4:]
	}
	bodyBytes := 0
	switch v.tag {
	case tagNone, tagFalse, tagTrue, tagInt:
	case tagFloat:
		bodyBytes = 8
	case tagComplex:
		bodyBytes = 16
	case tagLong:
		bodyBytes = 2 * max(v.count, -v.count)
	case tagString:
		bodyBytes = v.count
	case tagTuple, tagList:
		rest, ok = data, v.count >= 0
		for i := 0; ok && i < v.count; i++ {
			if len(rest) >= intBytes && rest[0] == tagInt {
				rest = rest[intBytes:]
			} else {
				_, rest, ok = parse(rest, depth+1)
			}
		}
		if !ok {
			return Value{}, nil, false
		}
		bodyBytes = len(data) - len(rest)
	default:
		return Value{}, nil, false
	}
	if bodyBytes < 0 || bodyBytes > len(data) {
		return Value{}, nil, false
	}
	v.body = data[:bodyBytes]
	return v, data[bodyBytes:], true
}

// IsNone reports whether v is None.
func (v Value) IsNone() bool { return v.tag == tagNone }

// IsBool reports whether v is True or False, as opposed to an integer.
func (v Value) IsBool() bool { return v.tag == tagTrue || v.tag == tagFalse }

// IsSequence reports whether v is a tuple or a list.
func (v Value) IsSequence() bool { return v.tag == tagTuple || v.tag == tagList }

// Len returns the number of items that remain in the sequence v.
func (v Value) Len() int { return max(v.count, 0) }

// Pop removes and returns the first item of the sequence v, or the zero Value if there is none.
func (v *Value) Pop() (item Value) {
	v.count--
	if len(v.body) >= intBytes && v.body[0] == tagInt {
		item, v.body = Value{tag: tagInt, count: int(int32(binary.LittleEndian.Uint32(v.body[1:])))}, v.body[intBytes:]
		return item
	}
	item, v.body, _ = parse(v.body, 0)
	return item
}

// SplitLast returns the non-empty sequence v without its last item, and that item.
func (v Value) SplitLast() (leading, last Value) {
	for rest := v; rest.count > 0; {
		last = rest.Pop()
	}
	v.count--
	return v, last
}

// ToFloat converts a float, an integer or a bool.
func (v Value) ToFloat() (x float64, ok bool) {
	switch v.tag {
	case tagFloat:
		return v.decodeFloat(0), true
	case tagLong:
		x, _ = v.decodeBigInt().Float64()
		return x, true
	}
	n, ok := v.ToInt()
	return float64(n), ok
}

// ToComplex converts any number.
func (v Value) ToComplex() (z complex128, ok bool) {
	if v.tag == tagComplex {
		return complex(v.decodeFloat(0), v.decodeFloat(8)), true
	}
	x, ok := v.ToFloat()
	return complex(x, 0), ok
}

// ToInt converts a bool, an integer whose magnitude is below 2^63, or an integral float below 2^62.
func (v Value) ToInt() (n int, ok bool) {
	switch v.tag {
	case tagFalse, tagInt:
		return v.count, true
	case tagTrue:
		return 1, true
	case tagFloat:
		x := v.decodeFloat(0)
		return int(x), x == math.Trunc(x) && math.Abs(x) < 1<<62
	case tagLong:
		for i := len(v.body) - 2; i >= 0; i -= 2 {
			if n >= 1<<(63-15) {
				return 0, false
			}
			n = n<<15 | v.decodeDigit(i)
		}
		if v.count < 0 {
			n = -n
		}
		return n, true
	}
	return 0, false
}

// ToBool converts True, False, 1 or 0.
func (v Value) ToBool() (b, ok bool) {
	n, ok := v.ToInt()
	return n == 1, ok && (n == 0 || n == 1)
}

// ToString converts a string. The result shares the memory of the request, so it must not outlive the call.
func (v Value) ToString() (s string, ok bool) {
	if v.tag != tagString {
		return "", false
	}
	return unsafe.String(unsafe.SliceData(v.body), len(v.body)), true
}

func (v Value) decodeFloat(offset int) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(v.body[offset:]))
}

func (v Value) decodeDigit(offset int) int {
	return int(binary.LittleEndian.Uint16(v.body[offset:]) & 0x7fff)
}

func (v Value) decodeBigInt() *big.Int {
	n := new(big.Int)
	for i := len(v.body) - 2; i >= 0; i -= 2 {
		n.Add(n.Lsh(n, 15), big.NewInt(int64(v.decodeDigit(i))))
	}
	if v.count < 0 {
		n.Neg(n)
	}
	return n
}

// String formats v approximately as Python would, for error messages. It abbreviates a long sequence.
func (v Value) String() string {
	switch v.tag {
	case tagNone:
		return "None"
	case tagFalse:
		return "False"
	case tagTrue:
		return "True"
	case tagInt:
		return strconv.Itoa(v.count)
	case tagLong:
		return v.decodeBigInt().String()
	case tagFloat:
		return fmt.Sprint(v.decodeFloat(0))
	case tagComplex:
		return fmt.Sprintf("(%g%+gj)", v.decodeFloat(0), v.decodeFloat(8))
	case tagString:
		return strconv.Quote(string(v.body))
	case tagTuple, tagList:
		const maxItemCount = 8
		var items []string
		for v.count > 0 && len(items) < maxItemCount {
			items = append(items, v.Pop().String())
		}
		if v.count > 0 {
			items = append(items, "...")
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	return "nothing"
}
