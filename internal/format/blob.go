package format

// A blob starts with Magic, then Version and the directory's offset as uint32. The
// directory is a uint32 count and, for each section, its offset and length as uint32 and
// its name after a length byte. Sections start at multiples of Align. Generated code
// holds the offsets as constants, so only tools read the directory.
const (
	Magic = "tokgen\r\n" // the line end makes Git's conversion visible
	Align = 64
)
