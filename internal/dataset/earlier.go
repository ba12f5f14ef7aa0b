package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tokgen/tokgen/internal/host/atomicfile"
)

// Shards appear one by one, so they cannot replace a complete dataset at once. That waits in a folder,
// where no pattern for the new shards finds it, until they are complete too. Its manifest goes there
// first and comes back last, so a run that is killed on the way leaves the next a list of what to move.

func (l *ledger) asideFolder() string { return l.name + ".tokgen-old" }

func (l *ledger) aside(path string) string {
	return l.asideFolder() + string(filepath.Separator) + filepath.Base(path)
}

// dataEnding follows the name of a dataset in the files of any kind. Its group is a shard's number.
var dataEnding = regexp.MustCompile(`^(-\d{5,})?\.(?:npy|offsets\.npy|mask\.npy|bin|idx|parquet)$`)

// setAside makes room for new shards. complete is the manifest at this name, or nil.
func (l *ledger) setAside(complete *Manifest) error {
	manifest := manifestPath(l.name)
	earlier := complete
	if earlier == nil {
		earlier, _ = ReadManifest(l.aside(manifest)) // there is one only after a kill
	}
	paths, err := l.filesOf(earlier, complete == nil)
	if err != nil || earlier == nil {
		return err
	}
	if complete != nil {
		if err := l.removeEarlier(); err != nil {
			return err
		}
		if err := os.Mkdir(l.asideFolder(), 0o777); err != nil {
			return err
		}
		paths = append([]string{manifest}, paths...)
	}
	l.job.notef("replacing the dataset of %s, which stays in %s until the new one is complete", manifest, l.asideFolder())
	for _, path := range paths {
		if err := l.job.do("set a file aside", func() error { return os.Rename(path, l.aside(path)) }); err != nil {
			return errors.Join(err, l.moveBack())
		}
	}
	atomicfile.SyncFolder(l.asideFolder())
	return nil
}

// filesOf returns the files under this name that earlier lists. It fails if another could be taken
// for a new shard, as could one whose namesake is aside already.
func (l *ledger) filesOf(earlier *Manifest, partlyAside bool) (paths []string, err error) {
	listed := map[string]bool{}
	if earlier != nil {
		for _, s := range earlier.Shards {
			for _, file := range s.Files {
				listed[file] = true
			}
		}
	}
	dir, base := filepath.Split(l.name)
	entries, err := os.ReadDir(dir + ".")
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		ending, ok := strings.CutPrefix(e.Name(), base)
		match := dataEnding.FindStringSubmatch(ending)
		path := dir + e.Name()
		switch {
		case !ok || match == nil:
		case listed[asJSON(e.Name())] && (!partlyAside || !atomicfile.Exists(l.aside(path))):
			paths = append(paths, path)
		case match[1] != "" && l.job.ShardTokens > 0:
			return nil, fmt.Errorf("%s exists and would be taken for a shard of this run; name another output, or remove the files %s-NNNNN", path, l.name)
		}
	}
	return paths, nil
}

// restoreEarlier undoes start.
func (l *ledger) restoreEarlier() error {
	if l.saved != nil {
		if err := os.Remove(manifestPath(l.name)); err != nil {
			return err
		}
	}
	return l.moveBack()
}

func (l *ledger) moveBack() error {
	entries, err := os.ReadDir(l.asideFolder())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	dir, _ := filepath.Split(l.name)
	manifest := manifestPath(l.name)
	for _, e := range entries {
		if path := dir + e.Name(); path != manifest {
			if err := os.Rename(l.aside(path), path); err != nil {
				return err
			}
		}
	}
	if atomicfile.Exists(l.aside(manifest)) {
		if err := os.Rename(l.aside(manifest), manifest); err != nil {
			return err
		}
	}
	return os.Remove(l.asideFolder())
}

// removeEarlier is for when the manifest at this name is complete.
func (l *ledger) removeEarlier() error {
	if !l.job.hasManifest() {
		return nil
	}
	return l.job.do("remove what was set aside", func() error { return os.RemoveAll(l.asideFolder()) })
}
