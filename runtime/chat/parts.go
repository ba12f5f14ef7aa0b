package chat

import (
	"cmp"
	"slices"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
)

// This file knows how clients spell the parts of content.

// stringOf returns "" for what is no string.
func stringOf(v jinja.Value) string {
	if v.Kind() != jinja.String {
		return ""
	}
	return v.Text()
}

func typeOf(v jinja.Value) string { return stringOf(v.Get("type")) }

// either returns the first of the members that is there and not null.
func either(v jinja.Value, names ...string) jinja.Value {
	for _, name := range names {
		if member := v.Get(name); member.Kind() > jinja.None {
			return member
		}
	}
	return jinja.Value{}
}

// textOf returns the text of a part that is one. Some clients leave out an empty text, so it may be
// undefined.
func textOf(part jinja.Value) (text jinja.Value, ok bool) {
	if part.Kind() == jinja.String {
		return part, true
	}
	switch typeOf(part) {
	case "text", "input_text", "output_text":
		text = either(part, "text", "content", "value")
	case "refusal":
		text = either(part, "refusal")
	case "":
		text = part.Get("text")
		return text, text.Kind() == jinja.String
	default:
		return text, false
	}
	return text, text.Kind() == jinja.String || text.Kind() == jinja.Undefined
}

// documentText returns the content of a document or a search result, if it is text or blocks.
func documentText(part jinja.Value) (content jinja.Value, ok bool) {
	source := part.Get("source")
	switch kind := typeOf(part); {
	case kind == "search_result":
		return part.Get("content"), true
	case kind == "document" && (typeOf(source) == "text" || typeOf(source) == "content"):
		return either(source, "data", "content"), true
	}
	return content, false
}

func isThought(part jinja.Value) bool {
	return typeOf(part) == "thinking" || typeOf(part) == "reasoning"
}

// appendThought appends the texts of a part that isThought.
func appendThought(texts []string, part jinja.Value) []string {
	thought := either(part, "thinking", "reasoning", "text")
	items := []jinja.Value{thought}
	if thought.Kind() == jinja.List {
		items = thought.Items()
	}
	for _, item := range items {
		if text, _ := textOf(item); stringOf(text) != "" {
			texts = append(texts, text.Text())
		}
	}
	return texts
}

func mediaKindNamed(name string) (chatfmt.MediaKind, bool) {
	switch name {
	case "image", "image_url", "input_image":
		return chatfmt.Image, true
	case "audio", "audio_url", "input_audio":
		return chatfmt.Audio, true
	case "video", "video_url", "input_video":
		return chatfmt.Video, true
	case "file", "input_file", "document":
		return chatfmt.File, true
	}
	return 0, false
}

// mediaKindOf goes by a part's type, or else by the names of its members.
func mediaKindOf(part jinja.Value) (chatfmt.MediaKind, bool) {
	if typeOf(part) != "" || part.Kind() != jinja.Dict {
		return mediaKindNamed(typeOf(part))
	}
	for pair := range slices.Chunk(part.Items(), 2) {
		if kind, ok := mediaKindNamed(pair[0].Text()); ok {
			return kind, true
		}
	}
	return 0, false
}

// payloadOf returns the member of a media part that has its data, or says where that is.
func payloadOf(part jinja.Value) jinja.Value {
	kind, _ := mediaKindOf(part)
	return either(part, typeOf(part), kind.String(), kind.String()+"_url", "input_audio", "source", "url", "path")
}

// urlOf returns a media part's address, which is a data URL if the part has the data itself.
func urlOf(part jinja.Value) string {
	payload := payloadOf(part)
	if data := stringOf(payload.Get("data")); data != "" {
		return "data:" + cmp.Or(stringOf(payload.Get("media_type")), "audio/"+stringOf(payload.Get("format"))) + ";base64," + data
	}
	return cmp.Or(stringOf(payload), stringOf(either(payload, "url", "file_data", "file_id")))
}

// areParts tells a list of parts from other JSON that a tool may return, such as
// [{"type": "file", "path": "a"}].
func areParts(items []jinja.Value) bool {
	for _, item := range items {
		kind := typeOf(item)
		_, isMedia := mediaKindNamed(kind)
		isBare := len(item.Items()) == 2
		switch {
		case kind == "text" || kind == "input_text" || kind == "output_text":
			if item.Get("text").Kind() != jinja.String && !isBare {
				return false
			}
		case !isMedia:
			return false
		case kind == "file" || kind == "document":
			if either(item, "file", "source").Kind() != jinja.Dict {
				return false
			}
		case !isBare && payloadOf(item).Kind() == jinja.Undefined:
			return false
		}
	}
	return true
}
