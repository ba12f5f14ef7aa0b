package jinja

import (
	"strconv"
	"strings"
	"time"
)

// strftime follows the C library in the C locale, for a time without a zone. A directive is a
// percent sign, any flags, and a code. One that it does not know stays as it is.
func strftime(dst []byte, format string, t time.Time) []byte {
	for {
		text, directive, found := strings.Cut(format, "%")
		dst = append(dst, text...)
		if !found {
			return dst
		}
		afterFlags := strings.TrimLeft(directive, "-_0^")
		if afterFlags == "" {
			return append(dst, "%"+directive...)
		}
		flags := strings.TrimSuffix(directive, afterFlags)
		field, known := timeField(afterFlags[0], flags, t)
		if !known {
			field = "%" + flags + afterFlags[:1]
		}
		dst = append(dst, field...)
		format = afterFlags[1:]
	}
}

func timeField(code byte, flags string, t time.Time) (field string, known bool) {
	if layout := timeLayout(code); layout != "" {
		field = t.Format(layout)
		if strings.Contains(flags, "^") {
			field = strings.ToUpper(field)
		}
		return field, true
	}
	if number, ok := timeNumber(code, t); ok {
		return number.format(flags), true
	}
	switch code {
	case '%':
		return "%", true
	case 'n':
		return "\n", true
	case 't':
		return "\t", true
	case 'z', 'Z': // the zone
		return "", true
	}
	return "", false
}

// timeLayout returns package time's layout for a code that gives a name or several numbers.
func timeLayout(code byte) string {
	switch code {
	case 'a':
		return "Mon"
	case 'A':
		return "Monday"
	case 'b', 'h':
		return "Jan"
	case 'B':
		return "January"
	case 'p':
		return "PM"
	case 'P':
		return "pm"
	case 'c':
		return time.ANSIC
	case 'D', 'x':
		return "01/02/06"
	case 'F':
		return time.DateOnly
	case 'T', 'X':
		return time.TimeOnly
	case 'R':
		return "15:04"
	case 'r':
		return "03:04:05 PM"
	}
	return ""
}

// A paddedNumber is filled up to its width with pad, unless a flag says otherwise.
type paddedNumber struct {
	value, width int
	pad          string
}

func timeNumber(code byte, t time.Time) (paddedNumber, bool) {
	hourOf12 := (t.Hour()+11)%12 + 1
	sinceSunday := int(t.Weekday())
	sinceMonday := (sinceSunday + 6) % 7
	isoYear, isoWeek := t.ISOWeek()
	switch code {
	case 'Y':
		return paddedNumber{t.Year(), 4, "0"}, true
	case 'y':
		return paddedNumber{t.Year() % 100, 2, "0"}, true
	case 'C':
		return paddedNumber{t.Year() / 100, 2, "0"}, true
	case 'm':
		return paddedNumber{int(t.Month()), 2, "0"}, true
	case 'd':
		return paddedNumber{t.Day(), 2, "0"}, true
	case 'e':
		return paddedNumber{t.Day(), 2, " "}, true
	case 'H':
		return paddedNumber{t.Hour(), 2, "0"}, true
	case 'k':
		return paddedNumber{t.Hour(), 2, " "}, true
	case 'I':
		return paddedNumber{hourOf12, 2, "0"}, true
	case 'l':
		return paddedNumber{hourOf12, 2, " "}, true
	case 'M':
		return paddedNumber{t.Minute(), 2, "0"}, true
	case 'S':
		return paddedNumber{t.Second(), 2, "0"}, true
	case 'f': // Python's own
		return paddedNumber{t.Nanosecond() / 1000, 6, "0"}, true
	case 'j':
		return paddedNumber{t.YearDay(), 3, "0"}, true
	case 'w':
		return paddedNumber{sinceSunday, 1, "0"}, true
	case 'u':
		return paddedNumber{sinceMonday + 1, 1, "0"}, true
	case 'G':
		return paddedNumber{isoYear, 4, "0"}, true
	case 'V':
		return paddedNumber{isoWeek, 2, "0"}, true
	case 'U': // week 1 starts on the year's first Sunday
		return paddedNumber{(t.YearDay() + 6 - sinceSunday) / 7, 2, "0"}, true
	case 'W': // or on its first Monday
		return paddedNumber{(t.YearDay() + 6 - sinceMonday) / 7, 2, "0"}, true
	}
	return paddedNumber{}, false
}

func (n paddedNumber) format(flags string) string {
	pad := n.pad
	switch {
	case strings.Contains(flags, "-"):
		pad = ""
	case strings.Contains(flags, "_"):
		pad = " "
	case strings.Contains(flags, "0"):
		pad = "0"
	}
	digits := strconv.Itoa(n.value)
	return strings.Repeat(pad, max(n.width-len(digits), 0)) + digits
}
