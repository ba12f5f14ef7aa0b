package pattern

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// What patterns match is tested with the matcher.

func TestARefusalNamesItsCause(t *testing.T) {
	for source, want := range map[string]string{
		`(a`:                      "a ( has no ), at character 2",
		`a)`:                      "a ) has no (",
		`[a`:                      "ends too soon",
		`a\`:                      "ends too soon",
		`*a`:                      "nothing to repeat",
		`a{2}{3}`:                 "nothing to repeat",
		`a{3,2}`:                  "wrong order",
		`[b-a]`:                   "a range is wrong",
		`\1`:                      "no such group",
		`\U00110000`:              "is no character",
		`\p{Q}`:                   "is no category",
		`\G`:                      `\G is not supported`,
		`(?i)a`:                   "starts with (?i) is not supported",
		`(?R)`:                    "starts with (?R) is not supported",
		`[[:alpha:]]`:             "POSIX",
		`(?:ab){e<=1}`:            "fuzzy",
		`(a*)*`:                   "may be empty",
		`(?<=a+)b`:                "varying length",
		`a{99999}`:                "a repeat of more than",
		`(a{999}){999}`:           "limit of 8192 steps",
		strings.Repeat("(", 99):   "more than 64 deep",
		strings.Repeat("a", 9999): "limit of 4096 bytes",
	} {
		_, err := Compile(source)
		assert.ErrorContains(t, err, want, source)
	}
}

func TestOnlyALazyGroupOfAnyTextIsOpenEnded(t *testing.T) {
	for source, want := range map[string]bool{
		`<(?P<key>\w+)>\s*(?P<value>.*?)\s*</>`: true,
		`<(?P<key>\w+)>(?P<value>[\s\S]+?)</>`:  true,
		`<(?P<key>\w+)>(?P<value>.*)</>`:        false,
		`<(?P<key>\w+)>(?P<value>[^<]*?)</>`:    false,
		`<>(?P<value>.*?)</(?P<key>\w+)>`:       false,
		`(?P<key>a)|(?P<value>.*?)`:             false,
	} {
		c, err := Compile(source)
		require.NoError(t, err)
		assert.Equal(t, want, c.OpenEnded("value", "key"), source)
	}
}
