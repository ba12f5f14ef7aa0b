package dataset

import (
	"errors"
	"fmt"
	"os"
)

// claim decides what becomes of an earlier run under this name, and then writes the manifest.
func (l *ledger) claim() error {
	path := manifestPath(l.name)
	earlier, err := l.readEarlier()
	switch {
	case err != nil:
		return err
	case earlier == nil && !l.job.hasManifest():
		return nil
	case earlier == nil:
		return l.start(nil)
	case earlier.Flags.Part != l.Flags.Part:
		return fmt.Errorf("%s belongs to a run with %s; give each part its own -o", path, flagText("part", earlier.Flags.Part))
	case l.job.Resume:
		l.keepDate(earlier)
		if err := l.differenceFrom(earlier); err != nil {
			return fmt.Errorf("cannot resume %s: %w", path, err)
		}
		return l.resume(earlier)
	case !l.job.hasManifest():
		return fmt.Errorf("%s lists shards of this name; name another output, or remove it and them", path)
	case earlier.Complete:
		return l.start(earlier)
	case len(earlier.Shards) > 0:
		return fmt.Errorf("%s lists the shards of an unfinished run; go on with -resume, or remove it and them to start again", path)
	}
	return l.start(nil)
}

// readEarlier returns nil if there is no manifest. A job that writes none has no quarrel with
// another kind of file under that name.
func (l *ledger) readEarlier() (*Manifest, error) {
	path := manifestPath(l.name)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil, nil //nolint:nilerr // writing there meets the same fault
	}
	earlier, err := ReadManifest(path)
	if err != nil && l.job.hasManifest() {
		return nil, fmt.Errorf("%w, so it is not replaced; name another output, or remove it", err)
	}
	return earlier, nil
}

// start begins with no shards, in place of a complete dataset if there is one.
func (l *ledger) start(complete *Manifest) error {
	if err := l.setAside(complete); err != nil {
		return err
	}
	if err := l.save(); err != nil {
		return l.abandon(err)
	}
	return nil
}

// resume takes over the earlier shards, up to the first that is not whole.
func (l *ledger) resume(earlier *Manifest) error {
	l.resumed = true
	l.DType = earlier.DType
	for i, s := range earlier.Shards {
		name := l.job.shardName(l.name, i)
		if size, err := sizeOf(l.job.paths(name)); err != nil || size != s.Bytes {
			l.job.notef("%s is missing or has changed in size, so it and the later shards are written again", name)
			break
		}
		l.Shards = append(l.Shards, s)
	}
	l.Complete = earlier.Complete && len(l.Shards) == len(earlier.Shards)
	// The input in which the shards end is parsed again, and its bad lines are counted again.
	counted := l.position().Input
	if l.Complete {
		counted = len(l.Inputs)
	}
	copy(l.Inputs, earlier.Inputs[:counted])
	if l.Flags.Chat && counted < len(l.Inputs) && earlier.Inputs[counted].Skipped > 0 {
		l.afterBad = true
		l.Inputs[counted] = earlier.Inputs[counted] // so that the next run knows it too, if this one is killed
	}
	if l.Complete {
		l.job.notef("%s is complete already", manifestPath(l.name))
	} else {
		l.job.notef("resuming with %s", l.job.shardName(l.name, len(l.Shards)))
	}
	return l.save()
}

// differenceFrom names the first thing by which this run would write other shards than the earlier.
func (l *ledger) differenceFrom(earlier *Manifest) error {
	was, is := earlier.Flags, l.Flags
	// Shards that met no bad line are the same with -skip-bad, so it may be added to get past one.
	was.SkipBad = was.SkipBad || is.SkipBad
	if was.Chat && is.Chat && earlier.Template != l.Template {
		return errors.New("the chat template has changed, or a token such as bos_token that it prints")
	}
	before := was.texts()
	for i, now := range is.texts() {
		if now != before[i] {
			return fmt.Errorf("the flags have changed: it was made with %s, and this run has %s", before[i], now)
		}
	}
	if earlier.Tokenizer != l.Tokenizer {
		return errors.New("the tokenizer has changed")
	}
	for i, in := range l.Inputs[:min(len(l.Inputs), len(earlier.Inputs))] {
		switch old := earlier.Inputs[i]; {
		case in.Path != old.Path:
			return fmt.Errorf("the inputs have changed: it has %s where this run has %s", old.Path, in.Path)
		case in.isPipe():
			return fmt.Errorf("%q is a pipe, so nothing shows that it is unchanged", in.Path)
		case in.Bytes != old.Bytes:
			return fmt.Errorf("the input %s has changed from %d bytes to %d", in.Path, old.Bytes, in.Bytes)
		case in.Modified != old.Modified:
			return fmt.Errorf("the input %s has changed: it was modified at %s, and now at %s", in.Path, old.Modified, in.Modified)
		}
	}
	if len(l.Inputs) != len(earlier.Inputs) {
		return fmt.Errorf("the inputs have changed from %d files to %d", len(earlier.Inputs), len(l.Inputs))
	}
	return nil
}

// texts spells each flag as a user would.
func (f Flags) texts() []string {
	return []string{
		flagText("chat", f.Chat),
		flagText("to", f.To),
		flagText("shard-tokens", f.ShardTokens),
		flagText("format", f.Format),
		flagText("field", fmt.Sprintf("%q", f.Field)),
		flagText("separator", listOf(f.Separator)),
		flagText("add-special", f.AddSpecial),
		flagText("parse-special", f.ParseSpecial),
		flagText("skip-bad", f.SkipBad),
		flagText("include", listOf(f.Include)),
		flagText("trusted", f.Trusted),
		flagText("verbatim", f.Verbatim),
		flagText("date", f.Date),
	}
}

func listOf[T any](values []T) string {
	text := fmt.Sprint(values)
	return text[1 : len(text)-1]
}

func flagText(name string, value any) string {
	switch value {
	case "", false, int64(0):
		return "no -" + name
	case true:
		return "-" + name
	}
	return fmt.Sprintf("-%s %v", name, value)
}
