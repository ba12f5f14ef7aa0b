package hfjson

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
	"strings"
)

// parseScore reads a valid JSON number as the reference does: the digits that fit 64 bits
// become a float64, which is then scaled by a power of ten. That rounds twice, so it often
// differs from strconv.ParseFloat in the last bit, and Unigram's ties depend on that bit.
func parseScore(number []byte) (float64, bool) {
	number, negative := bytes.CutPrefix(number, []byte("-"))
	var exponent int64
	if i := bytes.IndexAny(number, "eE"); i >= 0 {
		exponent, _ = strconv.ParseInt(string(number[i+1:]), 10, 32) // saturates
		number = number[:i]
	}
	whole, fraction, _ := bytes.Cut(number, []byte("."))
	digits, used := appendDigits(0, whole)
	exponent += int64(len(whole) - used)
	digits, used = appendDigits(digits, fraction)
	exponent -= int64(used)

	const most = 308 // the largest power of ten in a float64
	f := float64(digits)
	for ; f != 0 && exponent < -most; exponent += most {
		f /= 1e308
	}
	switch {
	case f == 0:
	case exponent < 0:
		f /= pow10(-exponent)
	default:
		f *= pow10(exponent)
	}
	if negative {
		f = -f
	}
	return f, !math.IsInf(f, 0)
}

// appendDigits extends n by as many of the decimal digits as fit.
func appendDigits(n uint64, digits []byte) (sum uint64, used int) {
	for i, c := range digits {
		digit := uint64(c - '0')
		if n > (math.MaxUint64-digit)/10 {
			return n, i
		}
		n = n*10 + digit
	}
	return n, len(digits)
}

// pow10 is correctly rounded, which math.Pow10 is not.
func pow10(n int64) float64 {
	f, _ := strconv.ParseFloat("1e"+strconv.FormatInt(n, 10), 64) // +Inf when out of range
	return f
}

// spellScore returns a number that parseScore reads as score, or else the shortest that is exact.
// A few scores have no such number, and are read one place off.
func spellScore(score float64) string {
	shortest := strconv.FormatFloat(score, 'g', -1, 64)
	reads := func(number string) bool {
		read, _ := parseScore([]byte(number))
		return read == score
	}
	if reads(shortest) {
		return shortest
	}
	// Each number of digits rounds in its own way, and so does each neighbour.
	for places := 16; places <= 19; places++ {
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(math.Abs(score), 'e', places, 64), "e")
		digits, err := strconv.ParseUint(strings.Replace(mantissa, ".", "", 1), 10, 64)
		if err != nil || digits == 0 {
			break
		}
		step := uint64(math.Pow10(places - 16))
		for i := range uint64(9) {
			near := strconv.FormatUint(digits+i*step-4*step, 10)
			number := cmp.Or(near[:len(near)-places], "0") + "." + near[len(near)-places:] + "e" + exponent
			if score < 0 {
				number = "-" + number
			}
			if reads(number) {
				return number
			}
		}
	}
	return shortest
}
