package chars

import "unicode/utf8"

// Start returns where the character that holds text[i] begins, or i at the end of text.
func Start(text string, i int) int {
	for j := i; i < len(text) && j >= 0 && j > i-utf8.UTFMax; j-- {
		if !utf8.RuneStart(text[j]) {
			continue
		}
		if _, size := utf8.DecodeRuneInString(text[j:]); j+size > i {
			return j
		}
		break
	}
	return i
}
