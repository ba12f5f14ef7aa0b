package jinja

import (
	"strconv"
	"strings"
	"time"
)

// strftime follows the C library in the C locale, for a time without a zone.
func strftime(dst []byte, format string, t time.Time) []byte {
	for {
		text, rest, found := strings.Cut(format, "%")
		if dst = append(dst, text...); !found {
			return dst
		}
		flags := rest[:len(rest)-len(strings.TrimLeft(rest, "-_0^"))]
		if len(flags) == len(rest) {
			return append(append(dst, '%'), rest...)
		}
		field, ok := timeField(rest[len(flags)], flags, t)
		if !ok {
			field = "%" + rest[:len(flags)+1]
		} else if strings.Contains(flags, "^") {
			field = strings.ToUpper(field)
		}
		dst, format = append(dst, field...), rest[len(flags)+1:]
	}
}

func timeField(code byte, flags string, t time.Time) (string, bool) {
	const named = "aAbhBpPcDxFTXRr"
	layouts := [len(named)]string{
		"Mon", "Monday", "Jan", "Jan", "January", "PM", "pm", time.ANSIC, "01/02/06", "01/02/06", time.DateOnly, time.TimeOnly, time.TimeOnly, "15:04", "03:04:05 PM",
	}
	if i := strings.IndexByte(named, code); i >= 0 {
		return t.Format(layouts[i]), true
	}
	const fixed = "%ntzZ"
	if i := strings.IndexByte(fixed, code); i >= 0 {
		return [...]string{"%", "\n", "\t", "", ""}[i], true
	}
	const numbered, widths, spaced = "YyCmdeHkIlMSjwuGVUWf", "42222222222231142226", "ekl"
	i := strings.IndexByte(numbered, code)
	if i < 0 {
		return "", false
	}
	day, hour, weekday := t.YearDay(), (t.Hour()+11)%12+1, int(t.Weekday())
	isoYear, isoWeek := t.ISOWeek()
	digits := strconv.Itoa([...]int{
		t.Year(), t.Year() % 100, t.Year() / 100, int(t.Month()), t.Day(), t.Day(), t.Hour(), t.Hour(), hour, hour, t.Minute(), t.Second(),
		day, weekday, (weekday+6)%7 + 1, isoYear, isoWeek, (day + 6 - weekday) / 7, (day + 6 - (weekday+6)%7) / 7, t.Nanosecond() / 1000,
	}[i])
	pad := "0"
	if strings.Contains(flags, "-") {
		pad = ""
	} else if strings.Contains(flags, "_") || strings.IndexByte(spaced, code) >= 0 && !strings.Contains(flags, "0") {
		pad = " "
	}
	return strings.Repeat(pad, max(int(widths[i]-'0')-len(digits), 0)) + digits, true
}
