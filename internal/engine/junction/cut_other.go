//go:build !amd64 || purego

package junction

func (f *filter) cut(dst []uint32, padded []byte, at int, marks []uint64) []uint32 {
	return f.cutPortable(dst, padded, at, marks)
}

func countLeads(text []byte, n int, lead byte) int { return countLeadsPortable(text, n, lead) }
