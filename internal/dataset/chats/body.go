package chats

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tokgen/tokgen/internal/host/corpus/jsonspan"
	"github.com/tokgen/tokgen/internal/jinja"
)

// A body is the request that a record stands for. Datasets differ from requests in where they keep
// the messages, and in holding lists as JSON text, so that a table needs no schema for them.
type body struct {
	field string
	text  []byte
	texts []string // the JSON texts that it has taken out of strings

	members []jsonspan.Member // of the object that is being copied
	items   []jsonspan.Member // of one of its lists
}

var errSyntax = errors.New("not valid JSON")

func (b *body) build(record []byte) error {
	b.text = append(b.text[:0], `{"add_generation_prompt":false`...) // of a repeated name the last value counts
	clear(b.texts)
	b.texts = b.texts[:0]
	var err error
	switch kind(record) {
	case '[':
		if !jsonspan.IsOne(record) {
			return errSyntax
		}
		err = b.addMessages(record)
	case '{':
		err = b.addObject(record, b.field)
	default:
		err = errors.New("want an object, or an array of messages")
	}
	b.text = append(b.text, '}')
	return err
}

// locate tells a fault of syntax by its place in what the user wrote, which the body does not keep.
// It returns any other as it is.
func (b *body) locate(fault error, record []byte) error {
	if _, err := jinja.ParseJSON(string(record)); err != nil {
		return err
	}
	for _, text := range b.texts {
		if _, err := jinja.ParseJSON(text); err != nil {
			return fmt.Errorf("in the string %.30q: %w", text, err)
		}
	}
	return fault
}

// kind returns the first byte of a value.
func kind(value []byte) byte {
	if i := jsonspan.Blanks(value, 0); i < len(value) {
		return value[i]
	}
	return 0
}

// addObject adds the members of an object in which path leads to the messages. In each object the
// longest key that fits is taken, as for a text.
func (b *body) addObject(object []byte, path string) error {
	var whole bool
	if b.members, whole = jsonspan.AppendMembers(b.members[:0], object); !whole {
		return errSyntax
	}
	found, keySize := -1, 0
	for i, m := range b.members {
		key := unquoted(m.Name)
		if rest, ok := strings.CutPrefix(path, key); ok && (rest == "" || rest[0] == '.') && len(key) >= keySize {
			found, keySize = i, len(key)
		}
	}
	if found < 0 {
		return b.missing(path)
	}
	for i, m := range b.members {
		if i == found {
			continue
		}
		if err := b.addMember(m); err != nil {
			return err
		}
	}
	value, err := b.parsed(b.members[found].Value)
	switch {
	case err != nil:
		return fmt.Errorf("%q %w; -chat wants a list of messages there", b.field, err)
	case kind(value) == '{' && keySize < len(path):
		return b.addObject(value, path[keySize+1:])
	case keySize < len(path):
		return b.missing(path)
	case kind(value) == '{' && path != "messages": // a whole request, as under "body" in a batch
		return b.addObject(value, "messages")
	}
	return b.addMessages(value)
}

func (b *body) missing(path string) error {
	var keys []string
	for _, m := range b.members[:min(len(b.members), 10)] {
		keys = append(keys, fmt.Sprintf("%.40q", unquoted(m.Name)))
	}
	return fmt.Errorf("no key %q among [%s]; name the one with the messages with -field", path, strings.Join(keys, ", "))
}

// addMember leaves out a null, which is how a table says that a row lacks something.
func (b *body) addMember(m jsonspan.Member) error {
	value := m.Value
	if string(value) == "null" {
		return nil
	}
	switch name := unquoted(m.Name); name {
	case "tools", "functions", "documents", "chat_template_kwargs":
		if string(value) == `""` || string(value) == `"null"` {
			return nil
		}
		value, err := b.parsed(value)
		if err != nil {
			return fmt.Errorf("%q %w", name, err)
		}
		b.addName(m.Name)
		return b.addList(name, value)
	}
	b.addName(m.Name)
	b.text = append(b.text, value...)
	return nil
}

func (b *body) addName(quoted []byte) {
	b.text = append(b.text, ',')
	b.text = append(b.text, quoted...)
	b.text = append(b.text, ':')
}

func (b *body) addMessages(list []byte) error {
	b.addName([]byte(`"messages"`))
	if isShareGPT(list) {
		return b.addShareGPT(list)
	}
	return b.addList("messages", list)
}

// addList adds a value in which, if it is a list, each item may be JSON text.
func (b *body) addList(name string, list []byte) error {
	if kind(firstItem(list)) != '"' {
		b.text = append(b.text, list...)
		return nil
	}
	return b.addEach(list, func(i int, item []byte) error {
		item, err := b.parsed(item)
		if err != nil {
			return fmt.Errorf("%s[%d] %w", name, i, err)
		}
		b.text = append(b.text, item...)
		return nil
	})
}

// addEach adds a list whose items add adds.
func (b *body) addEach(list []byte, add func(i int, item []byte) error) error {
	var whole bool
	if b.items, whole = jsonspan.AppendMembers(b.items[:0], list); !whole {
		return errSyntax
	}
	b.text = append(b.text, '[')
	for i, item := range b.items {
		if i > 0 {
			b.text = append(b.text, ',')
		}
		if err := add(i, item.Value); err != nil {
			return err
		}
	}
	b.text = append(b.text, ']')
	return nil
}

// firstItem returns all from a list's first item on, or nil for what is no list.
func firstItem(list []byte) []byte {
	if kind(list) != '[' {
		return nil
	}
	return list[jsonspan.Blanks(list, 0)+1:]
}

// parsed returns the JSON that a string holds, or any other value as it is.
func (b *body) parsed(value []byte) ([]byte, error) {
	if kind(value) != '"' {
		return value, nil
	}
	v, err := jinja.ParseJSON(string(value))
	if err != nil {
		return nil, err
	}
	// With any more than one value, the text could add members to the body.
	if text := []byte(v.Text()); jsonspan.IsOne(text) {
		b.texts = append(b.texts, v.Text())
		return text, nil
	}
	return nil, fmt.Errorf("is the string %.30q, and not the JSON of an array or object", v.Text())
}

// unquoted returns the text of a name, or "" if it is not valid.
func unquoted(name []byte) string {
	text := string(name[1 : len(name)-1])
	if strings.Contains(text, `\`) {
		v, _ := jinja.ParseJSON(string(name)) // the request's parser meets the same fault
		return v.Text()
	}
	return text
}

// isMessage tells the first item of a chat from the first of a list of chats.
func isMessage(value []byte, field string) bool {
	if kind(value) != '{' {
		return kind(value) != '['
	}
	members, _ := jsonspan.AppendMembers(nil, value)
	found := false
	for _, m := range members {
		name := unquoted(m.Name)
		if strings.HasPrefix(field+".", name+".") {
			return false
		}
		found = found || name == "role" || name == "from" || name == "content"
	}
	return found
}
