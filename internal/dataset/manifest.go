package dataset

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/tokgen/tokgen/internal/host/atomicfile"
	"github.com/tokgen/tokgen/runtime/tok"
)

// ManifestFormat is raised when a member changes its meaning. A new member does not raise it.
const ManifestFormat = 1

// A Manifest is NAME.json: the shards of a dataset, and what they were made from. Users store it,
// so its JSON is as docs/datasets.md says in every later release.
type Manifest struct {
	Format     int     `json:"tokgen_dataset"` // first, since the file is known by it
	Complete   bool    `json:"complete"`
	Tokenizer  string  `json:"tokenizer_hash"`          // see TokenizerHash
	Template   string  `json:"template_hash,omitempty"` // of the chat template
	Flags      Flags   `json:"flags"`
	DType      string  `json:"dtype,omitempty"`
	Documents  int64   `json:"documents"`
	Tokens     int64   `json:"tokens"`
	Skipped    int64   `json:"skipped"`
	EmptyMasks int64   `json:"empty_masks,omitempty"` // chats with nothing under their mask
	Inputs     []Input `json:"inputs"`
	Shards     []Shard `json:"shards"`
}

// Flags are the settings that decide what the shards hold.
type Flags struct {
	To           string   `json:"to"`
	ShardTokens  int64    `json:"shard_tokens"`
	Format       string   `json:"format"`
	Field        string   `json:"field"`
	Separator    []tok.ID `json:"separator,omitempty"`
	AddSpecial   bool     `json:"add_special"`
	ParseSpecial bool     `json:"parse_special"`
	SkipBad      bool     `json:"skip_bad"`
	Include      []string `json:"include,omitempty"`
	Part         string   `json:"part,omitempty"`
	Chat         bool     `json:"chat,omitempty"`
	Trusted      bool     `json:"trusted,omitempty"`
	Verbatim     bool     `json:"verbatim,omitempty"`
	Date         string   `json:"date,omitempty"` // as YYYY-MM-DD, if the chat template prints it
}

// An Input is a file that documents come from.
type Input struct {
	Path     string `json:"path"`
	Bytes    int64  `json:"bytes"`
	Modified string `json:"modified,omitempty"` // in RFC 3339; a pipe has none
	Skipped  int64  `json:"skipped,omitempty"`  // bad lines or rows
}

// A Shard is a run of whole documents.
type Shard struct {
	Files      []string `json:"files"` // in the manifest's folder
	Bytes      int64    `json:"bytes"` // of all its files
	Documents  int64    `json:"documents"`
	Tokens     int64    `json:"tokens"`
	EmptyMasks int64    `json:"empty_masks,omitempty"`
	End        Position `json:"end,omitzero"`
}

// A Position is the place after the first Documents of an input. It counts documents, not blocks,
// so that it means the same to a release that cuts its input elsewhere.
type Position struct {
	Input     int   `json:"input"`
	Documents int64 `json:"documents"`
}

// ShardName returns the name, without an ending, of a dataset's shard.
func ShardName(name string, index int) string { return fmt.Sprintf("%s-%05d", name, index) }

var errNotManifest = errors.New("it is not the manifest of a dataset")

// ReadManifest reads no more than the start of a file that is something else.
func ReadManifest(path string) (*Manifest, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	m, err := decodeManifest(bufio.NewReader(f))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func decodeManifest(r *bufio.Reader) (*Manifest, error) {
	start, _ := r.Peek(64) // a short file gives what it has
	// "complete" comes first once a tool has sorted the keys.
	if !bytes.Contains(start, []byte(`"tokgen_dataset"`)) && !bytes.Contains(start, []byte(`"complete"`)) {
		return nil, errNotManifest
	}
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	var m Manifest
	err = json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &m)
	switch {
	case m.Format > ManifestFormat:
		return nil, fmt.Errorf("the manifest has format %d, which needs a later tokgen", m.Format)
	case err != nil:
		return nil, fmt.Errorf("the manifest is damaged: %w", err)
	case m.Format < 1:
		return nil, errNotManifest
	}
	for _, s := range m.Shards {
		if s.End.Input < 0 || s.End.Input > len(m.Inputs) || s.End.Documents < 0 {
			return nil, errors.New("the manifest is damaged: a shard ends outside the inputs")
		}
	}
	if _, err := time.Parse(time.DateOnly, m.Flags.Date); err != nil && m.Flags.Date != "" {
		return nil, errors.New("the manifest is damaged: its date is no day")
	}
	return &m, nil
}

// Encode returns the content of the file. It first sets the format and the totals.
func (m *Manifest) Encode() []byte {
	m.Format = ManifestFormat
	m.total()
	out := *m
	out.Inputs = append([]Input{}, m.Inputs...) // a reader gets a list, never null
	out.Shards = append([]Shard{}, m.Shards...)
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(out) // none of its types can fail
	return data.Bytes()
}

// Write replaces the file at path, whole and synced, with what Encode returns.
func (m *Manifest) Write(path string) error { return atomicfile.Save([]string{path}, m.Encode()) }

func (m *Manifest) total() {
	m.Documents, m.Tokens, m.Skipped, m.EmptyMasks = 0, 0, 0, 0
	for _, s := range m.Shards {
		m.Documents += s.Documents
		m.Tokens += s.Tokens
		m.EmptyMasks += s.EmptyMasks
	}
	for _, in := range m.Inputs {
		m.Skipped += in.Skipped
	}
}
