package jinja

import (
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// A directive is a percent sign, any flags, a width, E or O, and a code.
type directive struct {
	text           string // all of it
	pad            byte   // the last of the flags -, _ and 0
	upper, swap    bool   // the flags ^ and #
	width          int
	modifier, code byte
}

// strftime follows Python on the GNU C library in the C locale, for a time without a zone.
func (m *machine) strftime(format Value) Value {
	untrusted := format.isUntrusted()
	mark := m.mark()
	for rest := format.s; ; {
		at := strings.IndexByte(rest, '%')
		if at < 0 {
			m.writeText(rest, untrusted)
			return m.take(mark)
		}
		m.writeText(rest[:at], untrusted)
		d := readDirective(rest[at:])
		m.step(32 + len(d.text))
		m.build(d.width, 0)
		m.writeText(d.format(m.now), untrusted)
		rest = rest[at+len(d.text):]
	}
}

func readDirective(s string) (d directive) {
	rest := s[1:]
	for ; rest != "" && strings.IndexByte("-_0^#", rest[0]) >= 0; rest = rest[1:] {
		switch rest[0] {
		case '^':
			d.upper = true
		case '#':
			d.swap = true
		default:
			d.pad = rest[0]
		}
	}
	d.width, rest = cutNumber(rest)
	if strings.HasPrefix(rest, "E") || strings.HasPrefix(rest, "O") {
		d.modifier = rest[0]
		rest = rest[1:]
	}
	if rest != "" {
		d.code = rest[0]
		rest = rest[1:]
	}
	d.text = s[:len(s)-len(rest)]
	return d
}

func (d directive) format(t time.Time) string {
	is := func(codes string) bool { return strings.IndexByte(codes, d.code) >= 0 }
	field := d.text // one that is not known stays
	number, isNumber := timeNumber(d.code, t)
	switch layout := timeLayout(d.code); {
	case d.text == "%f": // Python's own, which takes no flags
		return t.Format(".000000")[1:]
	case d.modifier == 'E' && is("aAbBdDeFgGhHIjklmMSUVwW"), d.modifier == 'O' && is("aAcDFxXY"):
	case isNumber:
		field = number.format(d)
	case layout != "":
		field = t.Format(layout)
		d.upper = d.upper || d.swap && is("aAbBh")
	case d.code == 's':
		field = strconv.FormatInt(t.Unix(), 10)
	case d.code == 'z':
		return ""
	case d.code == 'Z':
		field = ""
	case is("%nt"):
		field = string("%\n\t"[strings.IndexByte("%nt", d.code)])
	}
	switch {
	case d.code == 'p' && d.swap, d.code == 'P':
		field = t.Format("pm")
	case d.upper && d.code < utf8.RuneSelf:
		field = strings.ToUpper(field)
	}
	if d.pad == '0' {
		return padded(field, "0", d.width)
	}
	return padded(field, " ", d.width)
}

func padded(s, pad string, width int) string { return strings.Repeat(pad, max(width-len(s), 0)) + s }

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
	case 'j':
		return paddedNumber{t.YearDay(), 3, "0"}, true
	case 'w':
		return paddedNumber{sinceSunday, 1, "0"}, true
	case 'u':
		return paddedNumber{sinceMonday + 1, 1, "0"}, true
	case 'G':
		return paddedNumber{isoYear, 4, "0"}, true
	case 'g':
		return paddedNumber{isoYear % 100, 2, "0"}, true
	case 'V':
		return paddedNumber{isoWeek, 2, "0"}, true
	case 'U': // week 1 starts on the year's first Sunday
		return paddedNumber{(t.YearDay() + 6 - sinceSunday) / 7, 2, "0"}, true
	case 'W': // or on its first Monday
		return paddedNumber{(t.YearDay() + 6 - sinceMonday) / 7, 2, "0"}, true
	}
	return paddedNumber{}, false
}

func (n paddedNumber) format(d directive) string {
	pad := n.pad
	switch d.pad {
	case '-':
		pad = ""
	case '_':
		pad = " "
	case '0':
		pad = "0"
	}
	return padded(strconv.Itoa(n.value), pad, max(n.width, d.width))
}
