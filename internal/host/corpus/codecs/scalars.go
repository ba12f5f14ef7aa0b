package codecs

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/parquet-go/parquet-go/format"
)

// fixedSize returns the bytes of a value as a reader of values returns it, or 0 for a string.
func fixedSize(kind format.Type) int {
	switch kind {
	case format.Boolean:
		return 1
	case format.Int32, format.Float:
		return 4
	case format.Int64, format.Double:
		return 8
	}
	return 0
}

// isDecoded reports whether the values of a type can be read at all.
func isDecoded(kind format.Type) bool { return kind == format.ByteArray || fixedSize(kind) > 0 }

// appendScalar appends the JSON of anything but a plain string.
func appendScalar(dst []byte, c *column, stored []byte) ([]byte, error) {
	var word [8]byte
	copy(word[:], stored)
	bits := binary.LittleEndian.Uint64(word[:])
	isInteger := c.kind == format.Int32 || c.kind == format.Int64
	switch {
	case c.kind == format.ByteArray && c.meaning == jsonText:
		if !jsontext.Value(stored).IsValid(jsontext.AllowDuplicateNames(true)) {
			return dst, fmt.Errorf("%.40q is not valid JSON, though its type says so", c.name)
		}
		return append(dst, stored...), nil
	case c.kind == format.Boolean:
		return strconv.AppendBool(dst, bits != 0), nil
	case c.kind == format.Float:
		return appendFloat(dst, float64(math.Float32frombits(uint32(bits)))), nil
	case c.kind == format.Double:
		return appendFloat(dst, math.Float64frombits(bits)), nil
	case !isInteger || c.meaning == unread:
		return dst, fmt.Errorf("%.40q has a type that is not read, such as a decimal; store it as a string", c.name)
	case c.meaning == unsigned:
		return strconv.AppendUint(dst, bits, 10), nil
	case c.kind == format.Int32:
		return appendInteger(dst, int64(int32(bits)), c.meaning), nil
	}
	return appendInteger(dst, int64(bits), c.meaning), nil
}

// appendFloat writes what Python's json reads as a float, whole or not.
func appendFloat(dst []byte, f float64) []byte {
	switch {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	}
	start := len(dst)
	dst = strconv.AppendFloat(dst, f, 'g', -1, 64)
	if !bytes.ContainsAny(dst[start:], ".eN") {
		dst = append(dst, ".0"...)
	}
	return dst
}

// appendInteger writes a date or a timestamp as Python's isoformat does.
func appendInteger(dst []byte, n int64, m meaning) []byte {
	const timestamp = `"2006-01-02T15:04:05.999999999"`
	switch m {
	case days:
		return time.Unix(n*24*60*60, 0).UTC().AppendFormat(dst, `"2006-01-02"`)
	case milliseconds:
		return time.UnixMilli(n).UTC().AppendFormat(dst, timestamp)
	case microseconds:
		return time.UnixMicro(n).UTC().AppendFormat(dst, timestamp)
	case nanoseconds:
		return time.Unix(0, n).UTC().AppendFormat(dst, timestamp)
	}
	return strconv.AppendInt(dst, n, 10)
}
