package format

// Version is the format that the generator writes.
const Version = 2

// A blob starts with Magic, then its version and the length of its directory as uint32, then
// its stamp as a uint64. The directory follows, and then the tables, at multiples of Align.
const (
	Magic      = "tokgen\r\n" // the line end makes Git's conversion visible
	HeaderSize = len(Magic) + 16
	Align      = 64
)

// Mismatch says that a package's blob is not the one that its code was generated with.
const Mismatch = "tok: a generated package's tables.bin is damaged, or does not belong with its Go files: generate the package again"

// VersionOf returns a blob's version, or zero if it is no blob.
func VersionOf(blob string) int {
	if len(blob) < HeaderSize || blob[:len(Magic)] != Magic {
		return 0
	}
	return int(uint32(Load64(blob[len(Magic):])))
}

// TablesStart returns where the tables start in a blob with a directory of this length.
func TablesStart(directory int) int { return (HeaderSize + directory + Align - 1) &^ (Align - 1) }

// Open returns a blob's directory, unless the blob has another version or stamp.
func Open(blob string, stamp uint64) (Record, bool) {
	if VersionOf(blob) != Version || Load64(blob[HeaderSize-8:]) != stamp {
		return Record{}, false
	}
	n := int(Load64(blob[len(Magic):]) >> 32)
	return Record{blob[HeaderSize:][:n], blob[TablesStart(n):]}, true
}

// The types of value in a directory.
const (
	TypeNumber = 'n' // a uint64
	TypeText   = 's' // bytes
	TypeTable  = 't' // a uint32 offset from the start of the tables, and a uint32 length
	TypeRecord = 'r' // fields; in a list they are nameless, and a step is named by its kind
)

// A Record is a value in the directory. Most are a run of fields, each of them a length
// byte, a name, a type, a uint32 length and a value. A field that is absent reads as zero,
// and one that is not asked for is passed over, so a format can gain fields.
type Record struct{ value, tables string }

// Next returns r's first field and the rest. r must have More.
func (r Record) Next() (name string, value, rest Record) {
	name, s := r.value[1:1+int(r.value[0])], r.value[2+int(r.value[0]):]
	end := 4 + (int(s[0]) | int(s[1])<<8 | int(s[2])<<16 | int(s[3])<<24)
	return name, Record{s[4:end], r.tables}, Record{s[end:], r.tables}
}

// More reports whether r has a field.
func (r Record) More() bool { return r.value != "" }

// Lookup returns a field, and whether r has it.
func (r Record) Lookup(name string) (Record, bool) {
	for r.More() {
		found, value, rest := r.Next()
		if r = rest; found == name {
			return value, true
		}
	}
	return Record{}, false
}

// Get returns a field.
func (r Record) Get(name string) Record {
	value, _ := r.Lookup(name)
	return value
}

// Number returns r as a number.
func (r Record) Number() uint64 {
	if r.value == "" {
		return 0
	}
	return Load64(r.value)
}

// Int returns a field that is a number.
func (r Record) Int(name string) int { return int(r.Get(name).Number()) }

// Uint32 returns a field that is a number.
func (r Record) Uint32(name string) uint32 { return uint32(r.Get(name).Number()) }

// Bool returns a field that is zero or one.
func (r Record) Bool(name string) bool { return r.Int(name) != 0 }

// Text returns a field that is a text.
func (r Record) Text(name string) string { return r.Get(name).value }

// Table returns a field that is a table.
func (r Record) Table(name string) Table {
	place := r.Get(name).Number()
	return TableAt(r.tables, int(uint32(place)), int(place>>32))
}

// List reads each element of a list.
func List[T any](r Record, read func(Record) T) (list []T) {
	for r.More() {
		_, element, rest := r.Next()
		list, r = append(list, read(element)), rest
	}
	return list
}
