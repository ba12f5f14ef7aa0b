package tok

import (
	"slices"

	"github.com/tokgen/tokgen/internal/format"
)

// A Role is a job that a token has for its model.
type Role int

// The roles.
const (
	BOS  Role = iota // begins a sequence
	EOS              // ends one
	PAD              // fills a row
	UNK              // stands for unknown text
	CLS              // starts a classifier's input
	SEP              // ends each text of that input
	MASK             // hides a token
)

// RoleID returns the token that has a role. The source's tokenizer_config.json or GGUF metadata
// names it. Failing that, the template around a text shows some roles, the model names UNK, and
// PAD and MASK are known by their usual spellings.
func (t *Tokenizer) RoleID(r Role) (ID, bool) {
	m := t.Impl.Engine()
	if r < 0 || r >= format.Roles {
		return 0, false
	} else if id := m.Roles[r]; id != 0 {
		return id - 1, true
	}
	around := slices.Concat(m.Post.Before, m.Post.After)
	cls, isClassifier := t.controlNamed("[CLS]", "<cls>")
	isClassifier = isClassifier && slices.Contains(around, cls)
	switch {
	case r == BOS && !isClassifier && len(m.Post.Before) > 0:
		return m.Post.Before[0], true
	case r == EOS && !isClassifier && len(m.Post.After) > 0:
		return m.Post.After[len(m.Post.After)-1], true
	case r == CLS && isClassifier:
		return cls, true
	case r == SEP && isClassifier:
		return t.controlNamed("[SEP]", "<sep>")
	case r == UNK && m.Algorithm.Letters().Unknown != format.NoID:
		return m.Algorithm.Letters().Unknown, true
	case r == PAD && m.Post.Stored.PadID != 0:
		return m.Post.Stored.PadID, true
	case r == PAD:
		return t.controlNamed("[PAD]", "<pad>", "<|pad|>")
	case r == MASK:
		return t.controlNamed("[MASK]", "<mask>")
	}
	return 0, false
}

func (t *Tokenizer) controlNamed(names ...string) (ID, bool) {
	for _, name := range names {
		if id, ok := t.ID(name); ok && t.IsControl(id) {
			return id, true
		}
	}
	return 0, false
}

// StopIDs returns the ids that end a completion: EOS, and then the others that the source's
// generation_config.json or GGUF metadata lists.
func (t *Tokenizer) StopIDs() []ID {
	var ids []ID
	if id, ok := t.RoleID(EOS); ok {
		ids = append(ids, id)
	}
	for _, id := range t.Impl.Engine().Stops {
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}
