//go:build !amd64 || purego

package added

func (a *AddedTokens) next(starts *[64]byte, text string, pos int) int {
	return a.nextPortable(starts, text, pos)
}
