//go:build !(amd64 || arm64) || purego

package decode

// overrun is more than copyTokens writes past the last token that it appends.
const overrun = wide

func (d *Decoder) copyTokens(dst []byte, ids []uint32, from, count uint32) (size, done int) {
	return d.copyShort(dst, ids, from, count)
}
