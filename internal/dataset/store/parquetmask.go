package store

// A column's pages lie together in a row group, so the mask's have no place until the group's last
// ids have one. They take two bits an id, and wait in memory. Their values are indexes into a
// dictionary of 0 and 1, which is how Parquet stores an integer in one bit.

// appendMaskPage appends the page that has the mask of p's ids. The first of a group brings the dictionary.
func appendMaskPage(dst []byte, p *page, mask []bool) []byte {
	if len(dst) == 0 {
		dst = appendDictionary(dst)
	}
	mask = mask[p.from:p.to]
	head, size := onesRun(len(mask), true)
	const bitWidth = 1
	dst = p.header(dst, encodingDictionary, p.levelsSize()+1+len(head)+size)
	dst = p.appendLevels(dst)
	dst = append(dst, bitWidth)
	dst = append(dst, head...)
	return appendBits(dst, maskBytes(mask))
}

func appendDictionary(dst []byte) []byte {
	dst = dictionaryHeader(dst, 2)
	dst = le.AppendUint32(dst, 0)
	return le.AppendUint32(dst, 1)
}

// appendBits packs bytes that are 0 or 1, the first into the lowest bit.
func appendBits(dst, bits []byte) []byte {
	const gather = 0x0102040810204080 // moves the low bit of byte i to bit 56+i
	for ; len(bits) >= 8; bits = bits[8:] {
		dst = append(dst, byte(le.Uint64(bits)*gather>>56))
	}
	if len(bits) == 0 {
		return dst
	}
	var last byte
	for i, bit := range bits {
		last |= bit << i
	}
	return append(dst, last)
}
