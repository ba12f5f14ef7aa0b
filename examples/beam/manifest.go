package main

import (
	"context"
	"encoding/json"
	"path/filepath"

	"github.com/tokgen/tokgen/runtime/tok"
	"github.com/tokgen/tokgen/runtime/tokdata"
)

// manifestFn writes Output.json once every shard is whole.
type manifestFn struct{ Job encodeFn }

func (fn *manifestFn) ProcessElement(ctx context.Context, _ int, entries func(*[]byte) bool) error {
	m := tokdata.NewManifest(fn.Job.Kind, tokenizer)
	m.Complete = true
	m.Flags.Format = "jsonl"
	m.Flags.Field = fn.Job.Field
	if fn.Job.Separator != "" {
		id, _ := tokenizer.ID(fn.Job.Separator)
		m.Flags.Separator = []tok.ID{id}
	}
	m.Inputs = fn.Job.Inputs
	m.Shards = make([]tokdata.Shard, len(m.Inputs))
	for entry := []byte(nil); entries(&entry); {
		var shard tokdata.Shard
		if err := json.Unmarshal(entry, &shard); err != nil {
			return err
		}
		m.Shards[shard.End.Input] = shard
	}
	return publish(ctx, fn.Job.Output+".json", func(path string) ([]string, error) {
		return []string{filepath.Base(path)}, m.Write(path)
	})
}
