package corpus

import (
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// packedRead is how much of a compressed file is read at a time.
const packedRead = 64 << 10

// detectCompression returns the compression that the content's first bytes declare, if any.
func (in *Input) detectCompression() (string, error) {
	if magic, err := in.signature(gzipMagic); magic != "" || err != nil {
		return "gzip", err
	}
	if magic, err := in.signature(zstdMagic, zstdSkipMagic); magic != "" || err != nil {
		return "zstd", err
	}
	if ok, err := in.startsWith("BZh"); !ok {
		return "", err
	}
	// A text may start so too. The level is followed by the mark of a block, or of the end.
	for level := '1'; level <= '9'; level++ {
		header := "BZh" + string(level)
		if magic, err := in.signature(header+"1AY&SY", header+"\x17rE8P\x90"); magic != "" || err != nil {
			return "bzip2", err
		}
	}
	return "", nil
}

func (o *Opener) decompress(compression string, packed io.Reader) (io.ReadCloser, error) {
	packed = bufio.NewReaderSize(packed, packedRead)
	switch {
	case compression == "bzip2":
		return io.NopCloser(bzip2.NewReader(packed)), nil
	case compression == "gzip" && o.Codecs == nil:
		return gzip.NewReader(packed)
	case compression == "gzip":
		return o.Codecs.Gzip(packed)
	case o.Codecs == nil:
		return nil, errNoCodec("zstd")
	}
	return o.Codecs.Zstd(packed, o.queued.awaitTurn)
}

// unpack undoes compression and UTF-16. None of them starts like text, so that always passes
// byte for byte.
func (o *Opener) unpack(in Input, read func(Input) error) (err error) {
	in.compression, err = in.detectCompression()
	switch {
	case err != nil:
		return err
	case in.compression != "":
		content, err := o.decompress(in.compression, in.Reader)
		if err != nil {
			return err
		}
		defer content.Close()
		in.Reader, in.file = bufio.NewReader(content), nil
	case compressionNamed(in.Name) != "":
		if start, _ := in.Peek(2); len(start) == 0 || string(start) == gzipMagic[:1] {
			return errors.New("the file is empty, so it is not even an empty archive; write or copy it again")
		}
	}
	magic, err := in.signature("\xff\xfe", "\xfe\xff")
	if err != nil {
		return err
	}
	if magic != "" {
		in.Reader, in.file = bufio.NewReader(transform.NewReader(in.Reader, unicode.BOMOverride(transform.Nop))), nil
	}
	return read(in)
}
