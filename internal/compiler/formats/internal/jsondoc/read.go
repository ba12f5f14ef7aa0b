package jsondoc

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/textfile"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// Read checks a text, and returns its value.
func Read(text []byte) (Node, error) {
	if err := validate(text); err != nil {
		return Node{}, cmp.Or(textfile.ExplainNotJSON(text), err)
	}
	return Node{Raw: bytes.TrimSpace(text), Report: new(Report)}, nil
}

// ReadObject passes a JSON object to read, and returns the first fault of either.
func ReadObject(data []byte, read func(Object)) error {
	data, err := textfile.Decode(data)
	if err != nil {
		return err
	}
	root, err := Read(data)
	if err != nil {
		return err
	}
	read(root.Object())
	return root.Err
}

func newDecoder(data []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true))
}

// validate checks that data is one JSON value within the depth limit, so that later
// passes over it cannot fail.
func validate(data []byte) error {
	d := newDecoder(data)
	for {
		if _, err := d.ReadToken(); err != nil {
			return syntaxError(data, err)
		}
		if d.StackDepth() > spec.MaxDepth {
			return fmt.Errorf("%s: nested deeper than the limit of %d levels", position(data, d.InputOffset()-1), spec.MaxDepth)
		}
		if d.StackDepth() == 0 {
			break
		}
	}
	if rest := bytes.TrimLeft(data[d.InputOffset():], " \t\r\n"); len(rest) > 0 {
		return fmt.Errorf("%s: not valid JSON: more text follows the end of the value", position(data, int64(len(data)-len(rest))))
	}
	return nil
}

func syntaxError(data []byte, err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return fmt.Errorf("not valid JSON: %w", err)
	}
	where := position(data, syntax.ByteOffset)
	if path := pathOf(syntax.JSONPointer); path != "" {
		where = path + ": " + where
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%s: the file is cut off after %d bytes; download it again", where, len(data))
	}
	return fmt.Errorf("%s: not valid JSON: %w", where, syntax.Err)
}

// pathOf spells a JSON pointer as the other messages spell paths.
func pathOf(pointer jsontext.Pointer) string {
	path, parent := "", ""
	for name := range pointer.Tokens() {
		word := name != "" && len(name) < 40
		switch {
		case word && consistsOf(name, "0123456789"):
			path += "[" + name + "]"
		case !word || parent == "vocab" || !consistsOf(name, "abcdefghijklmnopqrstuvwxyz_"):
			path += "[" + spec.Quote(name) + "]"
		case path == "":
			path = name
		default:
			path += "." + name
		}
		parent = name
	}
	return path
}

func consistsOf(s, chars string) bool { return len(bytes.Trim([]byte(s), chars)) == 0 }

func position(data []byte, offset int64) string {
	before := data[:min(offset, int64(len(data)))]
	return fmt.Sprintf("line %d, column %d", 1+bytes.Count(before, []byte("\n")), len(before)-bytes.LastIndexByte(before, '\n'))
}
