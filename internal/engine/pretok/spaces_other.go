//go:build !amd64 || purego

package pretok

func appendSpaces(dst []uint32, text string, base uint32) []uint32 {
	return appendSpacesPortable(dst, text, base)
}
