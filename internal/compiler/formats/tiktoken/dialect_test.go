package tiktoken

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTranslate(t *testing.T) {
	for from, to := range map[string]string{
		`\p{N}{1,3}+|\s++$`: `(?>\p{N}{1,3})|\s++\z`,
		`^a{2}?(?m)^b$`:     `\Aa{2}^b$`,
		`a(?i)b|k(?-i:c)`:   `a[bB]|[k\x{212A}K](?:c)`,
		`(?s:.).\pL\xE9`:    `(?:(?m:.)).\p{L}\x{E9}`,
		`[]a-c[:digit:]-]`:  `[\]a-c[0-9]\-]`,
		`(?P<n>a)(?!b)`:     `(?:a)(?!b)`,
	} {
		got, err := translate(from)
		assert.NoError(t, err)
		assert.Equal(t, to, got)
	}
	for _, pattern := range []string{`a)`, `a[b`, `a\`, `a\G`, `a\1`, `a(?x)`, `a**`, `|*`, `a(?#)`, `[\x{D800}]`, `[z-a]`} {
		_, err := translate(pattern)
		assert.ErrorContains(t, err, "at offset 1", pattern)
	}
}
