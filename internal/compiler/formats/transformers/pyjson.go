package transformers

import (
	"bytes"
	"regexp"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/jsondoc"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/textfile"
)

// stringOrNonNumber matches strings too, so as to pass over what they hold. One that never
// ends matches as well, or each quote in it would start another scan to the end.
var stringOrNonNumber = regexp.MustCompile(`"(?:[^"\\]|\\.)*"?|\b(?:NaN|Infinity)\b`)

// These stand in for Python's NaN and Infinity. They are no count or id, and have the same length,
// which keeps the columns in messages right.
const notANumber, infinity = "0E0", "1E999999"

// readObject is jsondoc.ReadObject for a file that Python wrote, which may hold NaN and Infinity.
func readObject(data []byte, read func(jsondoc.Object)) error {
	text, err := textfile.Decode(data)
	if err != nil {
		return err
	}
	if bytes.Contains(text, []byte("NaN")) || bytes.Contains(text, []byte("Infinity")) {
		text = stringOrNonNumber.ReplaceAllFunc(text, func(match []byte) []byte {
			switch match[0] {
			case 'N':
				return []byte(notANumber)
			case 'I':
				return []byte(infinity)
			}
			return match
		})
	}
	return jsondoc.ReadObject(text, read)
}
