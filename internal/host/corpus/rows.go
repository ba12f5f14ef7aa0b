package corpus

import (
	"errors"
	"io"
	"os"
	"sync/atomic"

	"github.com/tokgen/tokgen/internal/engine/stream"
)

// rows gathers the texts of a table's rows into blocks.
type rows struct {
	to    *reader
	block Block
}

func (r *reader) newRows(b Block) *rows {
	b.Data, b.ends = r.free.Data[:0], r.free.ends[:0]
	return &rows{r, b}
}

func (r *rows) add(text []byte) error {
	b := &r.block
	if len(text) > stream.MaxUncut {
		return &LineError{b.File, b.Line + int64(len(b.ends)), errors.New("the row's text is longer than 64 MiB")}
	}
	b.Data = append(b.Data, text...)
	b.ends = append(b.ends, len(b.Data))
	if len(b.Data)+len(b.ends) < usualBlock {
		return nil
	}
	return r.flush()
}

// addAt is add for a row that says where it is.
func (r *rows) addAt(text []byte, at place) error {
	r.block.places = append(r.block.places, at)
	return r.add(text)
}

// addFault stands for a row that has no text.
func (r *rows) addFault(line int64, fault error) error {
	b := &r.block
	if len(b.ends) > 0 {
		if err := r.flush(); err != nil {
			return err
		}
	}
	err := r.to.sendFault(b.Layout, &LineError{b.File, line, fault})
	b.Line++
	b.Data, b.ends = r.to.free.Data[:0], r.to.free.ends[:0]
	return err
}

// addValue is add or addFault, for a table whose faults are told by row.
func (r *rows) addValue(text []byte, fault error) error {
	if fault != nil {
		return r.addFault(r.block.Line+int64(len(r.block.ends)), fault)
	}
	return r.add(text)
}

func (r *rows) flush() error {
	b := &r.block
	err := r.to.send(*b)
	b.Line += int64(len(b.ends))
	b.places = nil
	b.Data, b.ends = r.to.free.Data[:0], r.to.free.ends[:0]
	return err
}

// parquet makes blocks of a Parquet file, whose index is at its end.
func (r *reader) parquet(in Input, b Block) error {
	if r.Codecs == nil {
		return errNoCodec("Parquet")
	}
	file, read := in.file, &r.Read
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		// In turn, so that the disk holds one copy at a time.
		if err := r.queued.awaitTurn(); err != nil {
			return err
		}
		if file, err = os.CreateTemp("", "tokgen-*.parquet"); err != nil {
			return err
		}
		// Where an open file can lose its name, not even a kill leaves it behind.
		if os.Remove(file.Name()) != nil {
			defer os.Remove(file.Name())
		}
		defer file.Close()
		if _, err := io.Copy(file, in.Reader); err != nil {
			return err
		}
		read = new(atomic.Int64)
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	rows := r.newRows(b)
	counted := countingReaderAt{file, read}
	if b.Records != nil {
		err = r.Codecs.ParquetRecords(counted, info.Size(), b.Field, b.Records.Columns, r.queued.awaitTurn, rows.addValue)
	} else {
		err = r.Codecs.Parquet(counted, info.Size(), b.Field, r.queued.awaitTurn, rows.addValue)
	}
	if err != nil {
		return err
	}
	return rows.flush()
}

type countingReaderAt struct {
	io.ReaderAt
	total *atomic.Int64
}

func (c countingReaderAt) ReadAt(p []byte, at int64) (int, error) {
	n, err := c.ReaderAt.ReadAt(p, at)
	c.total.Add(int64(n))
	return n, err
}
