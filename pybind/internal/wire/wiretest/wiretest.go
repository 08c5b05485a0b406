// Package wiretest encodes requests for tests.
package wiretest

import (
	"encoding/binary"
	"math"
)

// Marshal returns the concatenated encodings of values, as Python's marshal.dumps writes them in version 2. It encodes
// int (negative only within 32 bits), float64, string and []any, and any other value as None.
func Marshal(values ...any) (data []byte) {
	le := binary.LittleEndian
	for _, value := range values {
		switch v := value.(type) {
		case int:
			if v == int(int32(v)) {
				data = le.AppendUint32(append(data, 'i'), uint32(v))
				break
			}
			const digitCount = 4 // enough for an address
			data = le.AppendUint32(append(data, 'l'), digitCount)
			for range digitCount {
				data, v = le.AppendUint16(data, uint16(v&0x7fff)), v>>15
			}
		case float64:
			data = le.AppendUint64(append(data, 'g'), math.Float64bits(v))
		case string:
			data = append(le.AppendUint32(append(data, 'u'), uint32(len(v))), v...)
		case []any:
			data = append(le.AppendUint32(append(data, '('), uint32(len(v))), Marshal(v...)...)
		default:
			data = append(data, 'N')
		}
	}
	return data
}
