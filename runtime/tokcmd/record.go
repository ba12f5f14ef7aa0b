package tokcmd

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-faster/jx"
)

// recordParser takes one string field from lines of JSON. It allocates nothing once warm.
type recordParser struct {
	field   string
	decoder jx.Decoder
	value   []byte
}

// text checks all of line and returns the field, valid until the next call. Of a repeated
// key the last value counts.
func (p *recordParser) text(line []byte) ([]byte, error) {
	d := &p.decoder
	d.ResetBytes(line)
	switch d.Next() {
	case jx.Object:
	case jx.Array:
		return nil, errors.New("an array, where JSON Lines has one object a line; convert it with jq -c '.[]'")
	default:
		return nil, fmt.Errorf("%.20q is not a JSON object; for plain text, use -format text or -format lines", line)
	}
	kind := jx.Invalid
	err := d.ObjBytes(func(d *jx.Decoder, key []byte) (err error) {
		if string(key) != p.field {
			return d.Skip()
		}
		if kind = d.Next(); kind != jx.String {
			return d.Skip()
		}
		p.value, err = d.StrAppend(p.value[:0])
		return err
	})
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return nil, errors.New("the JSON object does not end on this line; JSON Lines has one whole object a line")
	case err != nil:
		return nil, fmt.Errorf("invalid JSON: %w", innermost(err))
	case !p.atEnd():
		return nil, errors.New("more follows the JSON object; JSON Lines has one object a line")
	case kind == jx.Invalid:
		return nil, fmt.Errorf("no key %q among [%s]; name the right one with -field", p.field, p.keys(line))
	case kind != jx.String:
		return nil, fmt.Errorf("%q is of type %v, not a string", p.field, kind)
	}
	return p.value, nil
}

// atEnd reports whether only white space is left.
func (p *recordParser) atEnd() bool {
	return p.decoder.Next() == jx.Invalid && p.decoder.Skip() == io.EOF //nolint:errorlint // a wrapped EOF comes from inside a value
}

// keys lists the first keys of a line that is known to be an object.
func (p *recordParser) keys(line []byte) string {
	const most = 10
	var keys []string
	p.decoder.ResetBytes(line)
	_ = p.decoder.ObjBytes(func(d *jx.Decoder, key []byte) error {
		if len(keys) < most {
			keys = append(keys, fmt.Sprintf("%.40q", key))
		}
		return d.Skip()
	})
	return strings.Join(keys, ", ")
}

// innermost drops the parser's account of its own call stack.
func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
