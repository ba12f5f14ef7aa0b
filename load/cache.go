package load

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/plan"
	"github.com/tokgen/tokgen/internal/engine/spread"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/host/atomicfile"
)

const (
	module = "github.com/tokgen/tokgen"
	// unusedFor is how long an entry outlasts its last use, since each build may make its own.
	unusedFor = 14 * 24 * time.Hour
	maxEntry  = 1 << 30
)

// version tells builds of tokgen apart. It is empty if nothing does.
var version = sync.OnceValue(func() string {
	info, ok := debug.ReadBuildInfo()
	for i := 0; ok && i < len(info.Deps); i++ {
		if d := info.Deps[i]; d.Path == module && d.Replace == nil && d.Sum != "" {
			return d.Version + " " + d.Sum
		}
	}
	// A clone has no version that follows its edits, but a program starts with its build id.
	path, _ := os.Executable()
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, io.LimitReader(f, 64<<10))
	size, seekErr := f.Seek(0, io.SeekEnd)
	if err != nil || seekErr != nil {
		return ""
	}
	return fmt.Sprintf("%x %d", sum.Sum(nil), size)
})

// An entry is what planning a source gives. Its file has the blob, the chat template's fault,
// each warning after a NUL, the blob's length, and a checksum of all that and the file's name.
type entry struct {
	blob      []byte
	chatFault string
	warnings  []string
}

// A slot is the path of an entry, or empty for none. Its faults cost only time.
type slot string

func newSlot(dir string, s formats.Source, small bool) slot {
	if dir == "" || version() == "" {
		return ""
	}
	key := sha256.New()
	fmt.Fprintf(key, "%q %s %d %v %v %v %q %x", version(), format.Name, plan.Version, small, s.NoChat, s.Template != nil, s.Template, digest(s.Data))
	fmt.Fprintf(key, " %q %q %q %v", s.Name, s.BOS, s.EOS, s.FileIDs)
	if e := s.Encoding; e != nil {
		fmt.Fprintf(key, " %q %q %#v", e.Name, e.Pattern, e.Special)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Beside)) {
		fmt.Fprintf(key, " %q %x", name, digest(s.Beside[name]))
	}
	return slot(filepath.Join(dir, fmt.Sprintf("%x.bin", key.Sum(nil))))
}

// digest hashes the parts of data on all cores, since that is most of a warm start.
func digest(data []byte) [][sha256.Size]byte {
	const part = 1 << 20
	sums := make([][sha256.Size]byte, (len(data)+part-1)/part)
	spread.Ranges(len(data), part, func(from, to int) { sums[from/part] = sha256.Sum256(data[from:to]) })
	return sums
}

func (s slot) checksum(data []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(data), crc32.IEEETable, []byte(filepath.Base(string(s))))
}

func (s slot) read() (e entry, ok bool) {
	info, err := os.Stat(string(s))
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxEntry {
		return e, false
	}
	data, err := os.ReadFile(string(s))
	end, le := len(data)-8, binary.LittleEndian
	if err != nil || end < 0 || le.Uint32(data[end+4:]) != s.checksum(data[:end+4]) || int64(le.Uint32(data[end:])) > int64(end) {
		return e, false
	}
	if time.Since(info.ModTime()) > 24*time.Hour {
		_ = os.Chtimes(string(s), time.Time{}, time.Now())
	}
	size := le.Uint32(data[end:])
	notes := strings.Split(string(data[size:end]), "\x00")
	return entry{blob: data[:size], chatFault: notes[0], warnings: notes[1:]}, true
}

func (s slot) write(e entry) {
	if s == "" {
		return
	}
	data := append(slices.Clip(e.blob), e.chatFault...)
	for _, warning := range e.warnings {
		data = append(append(data, 0), warning...)
	}
	data = binary.LittleEndian.AppendUint32(data, uint32(len(e.blob)))
	if atomicfile.Write(string(s), binary.LittleEndian.AppendUint32(data, s.checksum(data))) == nil {
		prune(filepath.Dir(string(s)))
	}
}

var entryName = regexp.MustCompile(`^[0-9a-f]{64}\.bin(\.\w+\.partial)?$`)

func prune(dir string) {
	files, _ := os.ReadDir(dir)
	for _, f := range files {
		if info, err := f.Info(); err == nil && entryName.MatchString(f.Name()) && time.Since(info.ModTime()) > unusedFor {
			_ = os.Remove(filepath.Join(dir, f.Name()))
		}
	}
}
