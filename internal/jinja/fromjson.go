package jinja

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxValues bounds the memory that JSON takes, which is up to 50 times its text. Names count.
	maxValues = 1 << 20
	// slowNumber is how many values a number counts for if it takes that much longer to read.
	slowNumber = 256
)

// A JSONReader parses texts that together stay within one limit, such as a request and the
// arguments of its tool calls.
//
// A library would do, but every program with a chat model would link it.
type JSONReader struct {
	values int
	// Exceeded is the error of a text that passed a limit.
	Exceeded error
	// Skipped has the text of each run of members that Parse has passed over.
	Skipped []string
}

// ParseJSON parses one text.
func ParseJSON(text string) (Value, error) { return new(JSONReader).Parse(text) }

// Parse reads a value as Python's json.loads does: members keep their order, and integers all
// their digits. All of it is untrusted. It keeps parts of text. If members are named, the others
// of the outermost object are only checked, and take no memory.
func (r *JSONReader) Parse(text string, members ...string) (Value, error) {
	p := jsonParser{JSONReader: r, text: text, members: members}
	return p.parse()
}

// ParseBytes is Parse for a copy of data. Strings are unescaped where they lie in that, so they take
// no other memory.
func (r *JSONReader) ParseBytes(data []byte, members ...string) (Value, error) {
	own := bytes.Clone(data)
	p := jsonParser{JSONReader: r, text: stringOf(own), own: own, members: members}
	return p.parse()
}

func (p *jsonParser) parse() (Value, error) {
	v := p.value(0)
	p.peek() // passes white space
	if p.fault == "" && p.at < len(p.text) {
		p.fault = "more text follows the value"
	}
	switch {
	case p.Exceeded != nil:
		return Value{}, p.Exceeded
	case p.fault != "":
		return Value{}, errors.New("not valid JSON at byte " + strconv.Itoa(p.at) + ": " + p.fault)
	}
	return v, nil
}

type jsonParser struct {
	*JSONReader
	text     string
	own      []byte // text, if it may be overwritten behind at
	members  []string
	skipping bool // the value is not built
	runStart int  // of the members that are being skipped; zero if the last was not
	at       int
	fault    string
	stack    []Value

	// Small containers are cut from these, since one allocation costs what several of them do.
	spareItems   []Value
	spareObjects []object
}

func (p *jsonParser) exceed(limit int, what string) {
	p.fault = "the JSON has more than the limit of " + strconv.Itoa(limit) + " " + what
	if p.Exceeded == nil {
		p.Exceeded = errors.New(p.fault)
	}
}

func (p *jsonParser) count(values int) {
	p.values += values
	if p.values > maxValues {
		p.exceed(maxValues, "values")
	}
}

func (p *jsonParser) push(v Value) {
	if p.skipping {
		return
	}
	p.count(1)
	if p.stack == nil {
		p.stack = make([]Value, 0, 16)
	}
	p.stack = appendDoubling(p.stack, v)
}

// peek returns the next byte that is not white space, or zero.
func (p *jsonParser) peek() byte {
	for ; p.at < len(p.text); p.at++ {
		if c := p.text[p.at]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

func (p *jsonParser) skip(c byte) bool {
	found := p.peek() == c
	if found {
		p.at++
	}
	return found
}

func (p *jsonParser) want(what string, found bool) {
	if !found && p.fault == "" {
		p.fault = "want " + what
	}
}

func (p *jsonParser) value(depth int) Value {
	switch c := p.peek(); {
	case c == '"':
		return p.string(p.own != nil)
	case c != '[' && c != '{':
		return p.scalar().untrustedIf(true)
	case depth == MaxDepth:
		p.exceed(MaxDepth, "levels of nesting")
		return Value{}
	default:
		return p.container(c, depth)
	}
}

func (p *jsonParser) container(opener byte, depth int) Value {
	p.at++
	base := len(p.stack)
	closer := opener + 2 // in ASCII, for both kinds of bracket
	for more := !p.skip(closer); more; {
		if opener == '{' {
			p.member(depth)
		} else {
			p.push(p.value(depth + 1))
		}
		if p.fault != "" {
			break // here, so that the error has its place
		}
		more = p.skip(',')
		p.want("a comma or the end of an array or object", more || p.skip(closer))
	}
	if p.fault != "" || p.skipping {
		return Value{}
	}
	items := p.keep(p.stack[base:])
	p.stack = p.stack[:base]
	o := p.newObject()
	if opener == '{' {
		o.setPairs(items)
		return Value{o: o}
	}
	o.kind, o.items = List, items
	return Value{n: int64(len(items)), o: o}
}

// keep returns a copy of items.
func (p *jsonParser) keep(items []Value) []Value {
	if len(items) > len(p.spareItems) {
		// A request has at most a value for every few bytes, and mostly far fewer.
		p.spareItems = make([]Value, max(len(items), min(32, len(items)+(len(p.text)-p.at)/8)))
	}
	kept := p.spareItems[:len(items):len(items)]
	p.spareItems = p.spareItems[len(items):]
	copy(kept, items)
	return kept
}

func (p *jsonParser) newObject() *object {
	if len(p.spareObjects) == 0 {
		p.spareObjects = make([]object, min(8, 1+(len(p.text)-p.at)/16))
	}
	o := &p.spareObjects[0]
	p.spareObjects = p.spareObjects[1:]
	o.untrusted = true
	return o
}

func (p *jsonParser) member(depth int) {
	p.want("a name", p.peek() == '"')
	if p.fault != "" {
		return
	}
	start := p.at
	name := p.string(false) // Skipped may want it as it is
	p.want("a colon", p.skip(':'))
	if p.fault != "" {
		return
	}
	outer := p.skipping
	p.skipping = outer || depth == 0 && p.members != nil && !slices.Contains(p.members, name.s)
	p.push(name)
	p.push(p.value(depth + 1))
	if depth == 0 {
		p.noteSkipped(start)
	}
	p.skipping = outer
}

// noteSkipped follows each member of the outermost object.
func (p *jsonParser) noteSkipped(start int) {
	switch {
	case !p.skipping:
		p.runStart = 0
	case p.runStart == 0:
		p.runStart = start
		p.Skipped = append(p.Skipped, p.text[start:p.at])
	default:
		p.Skipped[len(p.Skipped)-1] = p.text[p.runStart:p.at]
	}
}

// take passes a word if it comes next.
func (p *jsonParser) take(word string) bool {
	found := strings.HasPrefix(p.text[p.at:], word)
	if found {
		p.at += len(word)
	}
	return found
}

func (p *jsonParser) digits(what string) string {
	digits, _ := cutDigits(p.text[p.at:], 10)
	p.want(what, digits != "")
	p.at += len(digits)
	return digits
}

func (p *jsonParser) scalar() Value {
	switch {
	case p.take("null"):
		return Null()
	case p.take("true"):
		return Boolean(true)
	case p.take("false"):
		return Boolean(false)
	}
	start := p.at
	isWhole := false
	if !p.take("NaN") && !p.take("Infinity") && !p.take("-Infinity") {
		isWhole = p.numeral()
	}
	word := p.text[start:p.at]
	switch {
	case p.skipping || p.fault != "":
		return Null()
	case isWhole && len(strings.TrimPrefix(word, "-")) > maxDigits:
		p.exceed(maxDigits, "digits in an integer")
		return Null()
	case isWhole:
		return wholeNumber(word)
	}
	f, _ := strconv.ParseFloat(word, 64) // a numeral, which at worst gives infinity
	if isSlowToParse(word, f) {
		p.count(slowNumber)
	}
	return float(f)
}

func (p *jsonParser) numeral() (isWhole bool) {
	p.take("-")
	whole := p.digits("a value")
	p.want("a value", len(whole) < 2 || whole[0] != '0')
	end := p.at
	if p.take(".") {
		p.digits("a digit")
	}
	if p.take("e") || p.take("E") {
		if !p.take("-") {
			p.take("+")
		}
		p.digits("a digit")
	}
	return p.at == end
}
