package corpus

import (
	"errors"
	"io"
	"os"
	"sync/atomic"

	"github.com/tokgen/tokgen/internal/engine/stream"
)

const rowBlock = 256 << 10

// rows makes blocks of a Parquet file, whose index is at its end.
func (o *Opener) rows(in Input, b, free Block, sink Sink) (Block, error) {
	if o.Codecs == nil {
		return free, errNoCodec("Parquet")
	}
	file, read := in.file, &o.Read
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		if file, err = os.CreateTemp("", "tokgen-*.parquet"); err != nil {
			return free, err
		}
		// Where an open file can lose its name, not even a kill leaves it behind.
		if os.Remove(file.Name()) != nil {
			defer os.Remove(file.Name())
		}
		defer file.Close()
		if _, err := io.Copy(file, in.Reader); err != nil {
			return free, err
		}
		read = new(atomic.Int64)
	}
	info, err := file.Stat()
	if err != nil {
		return free, err
	}
	b.Data, b.ends = free.Data[:0], free.ends[:0]
	flush := func() (err error) {
		rows := len(b.ends)
		free, err = sink(b)
		b.Line += int64(rows)
		b.Data, b.ends = free.Data[:0], free.ends[:0]
		return err
	}
	err = o.Codecs.Parquet(countingReaderAt{file, read}, info.Size(), b.Field, func(text []byte) error {
		if len(text) > stream.MaxUncut {
			return &LineError{b.File, b.Line + int64(len(b.ends)), errors.New("the row's text is longer than 64 MiB")}
		}
		b.Data = append(b.Data, text...)
		b.ends = append(b.ends, len(b.Data))
		if len(b.Data)+len(b.ends) < rowBlock {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	return free, err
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
