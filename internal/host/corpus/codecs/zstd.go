package codecs

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
)

const (
	// maxWindow is what zstd --long=31 needs, as some published corpora do.
	maxWindow = 1 << 31
	// A decoder allocates the window that a frame names. Above trustedWindow, the frame must first
	// yield trialWindow bytes, which a window of that size decodes just as well.
	trustedWindow = 32 << 20
	trialLog      = 24
	trialWindow   = 1 << trialLog
)

// Zstd implements corpus.Codecs.
func (All) Zstd(r io.Reader, beforeLarge func() error) (io.ReadCloser, error) {
	z, err := newFrames(beforeLarge)
	if err != nil {
		return nil, err
	}
	z.reset(r)
	return z, nil
}

// frames decodes a zstd stream one frame at a time, so that it sees each header first.
type frames struct {
	from    *bufio.Reader
	decoder *zstd.Decoder
	content io.Reader // of the frame that is being read, if any

	beforeLarge func() error
}

func newFrames(beforeLarge func() error, options ...zstd.DOption) (*frames, error) {
	d, err := zstd.NewReader(nil, append(options, zstd.WithDecoderMaxWindow(maxWindow))...)
	return &frames{from: bufio.NewReader(nil), decoder: d, beforeLarge: beforeLarge}, err
}

func (z *frames) reset(r io.Reader) {
	z.from.Reset(r)
	z.content = nil
}

func (z *frames) Close() error {
	z.decoder.Close()
	return nil
}

func (z *frames) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		if z.content == nil {
			z.content, err = z.next()
		} else if n, err = z.content.Read(p); errors.Is(err, io.EOF) {
			z.content = nil
			err = nil
		}
	}
	return n, err
}

// next returns the content of the next frame, or nil for one that is skipped.
func (z *frames) next() (io.Reader, error) {
	start, err := z.from.Peek(zstd.HeaderMaxSize + 4) // with the signature
	if len(start) == 0 || err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	var h zstd.Header
	if err := h.Decode(start); err != nil {
		return nil, err
	}
	if h.Skippable {
		_, err := io.CopyN(io.Discard, z.from, int64(h.HeaderSize)+int64(h.SkippableSize))
		return nil, cutShort(err)
	}
	header := bytes.Clone(start[:h.HeaderSize])
	_, _ = z.from.Discard(h.HeaderSize) // they are buffered
	var body io.Reader = &frameBody{from: z.from, checksum: h.HasCheckSum}
	window := h.WindowSize
	if h.SingleSegment {
		window = h.FrameContentSize
	}
	if window > maxWindow {
		return nil, fmt.Errorf("a zstd frame claims a window of %d bytes, and the limit is 2 GiB", window)
	}
	if window > large {
		if err := z.beforeLarge(); err != nil {
			return nil, err
		}
	}
	if window > trustedWindow {
		var taken bytes.Buffer
		content, err := tryFrame(&h, io.TeeReader(body, &taken))
		if err != nil || len(content) < trialWindow {
			return bytes.NewReader(content), err
		}
		body = io.MultiReader(&taken, body)
	}
	return z.decoder, z.decoder.Reset(io.MultiReader(bytes.NewReader(header), body))
}

// tryFrame returns up to trialWindow bytes of a frame's content.
func tryFrame(h *zstd.Header, body io.Reader) ([]byte, error) {
	small := zstd.Header{WindowSize: trialWindow, DictionaryID: h.DictionaryID, HasCheckSum: h.HasCheckSum}
	header, err := small.AppendTo(nil)
	if err != nil {
		return nil, err
	}
	d, err := zstd.NewReader(io.MultiReader(bytes.NewReader(header), body), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer d.Close()
	content, err := io.ReadAll(io.LimitReader(d, trialWindow))
	if err == nil && len(content) < trialWindow && h.HasFCS && h.FrameContentSize != uint64(len(content)) {
		err = fmt.Errorf("a zstd frame claims %d bytes, and has %d", h.FrameContentSize, len(content))
	}
	return content, err
}

// frameBody passes on the blocks and the checksum of one frame, and then ends.
type frameBody struct {
	from           *bufio.Reader
	checksum, last bool
	left           int // of the block
}

func (f *frameBody) Read(p []byte) (int, error) {
	if f.left == 0 && f.last {
		return 0, io.EOF
	}
	if f.left == 0 {
		const repeated = 1 // the kind of block that stores one byte
		header, err := f.from.Peek(3)
		if err != nil {
			return 0, cutShort(err)
		}
		bits := int(header[0]) | int(header[1])<<8 | int(header[2])<<16
		f.last = bits&1 != 0
		f.left = len(header) + bits>>3
		if bits>>1&3 == repeated {
			f.left = len(header) + 1
		}
		if f.last && f.checksum {
			f.left += 4
		}
	}
	n, err := f.from.Read(p[:min(len(p), f.left)])
	f.left -= n
	if n > 0 && errors.Is(err, io.EOF) {
		return n, nil
	}
	return n, cutShort(err)
}

// cutShort is for a place where the input may not end.
func cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
