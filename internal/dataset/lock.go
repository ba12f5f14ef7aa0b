package dataset

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// lock makes a manifest this run's alone, since the shards of two would mix. It makes the folder. A
// file system without locks is used unlocked.
func lock(manifest string) (unlock func(), err error) {
	dir, _ := filepath.Split(manifest)
	if err := os.MkdirAll(dir+".", 0o777); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", manifest, err)
	}
	file := flock.New(manifest+".tokgen-lock", flock.SetFlag(os.O_RDWR|os.O_CREATE), flock.SetPermissions(0o666))
	locked, err := file.TryLock()
	if err == nil && (!locked || !isStillNamed(file)) {
		file.Close()
		return nil, fmt.Errorf("another run is writing %s; give each run, and each -part, its own -o", manifest)
	}
	return func() {
		err := os.Remove(file.Path())
		file.Close()
		if err != nil {
			_ = os.Remove(file.Path()) // Windows removes no open file
		}
	}, nil
}

// isStillNamed is false if the run that had the lock removed the file after this one opened it.
func isStillNamed(file *flock.Flock) bool {
	held, errHeld := file.Stat()
	named, errNamed := os.Stat(file.Path())
	return errHeld == nil && errNamed == nil && os.SameFile(held, named)
}
