// Package responsefmt is the schema of a response_template, in which a model's publisher describes
// its replies. It is stored with the ways of a chat template.
package responsefmt

// A Template is a compiled response_template.
type Template struct {
	Anchor   Pattern  // the reply starts after the last one in the prompt
	Fields   []Field  // by name, which settles a tie between them
	Controls []string // the spellings of the control tokens, sorted
	Stops    []string // those that end a reply
}

// A Field is a member of the message, and the regions of a reply that give it.
type Field struct {
	Name        string
	Use         Use
	Open, Close *Pattern // without Open, it takes what no other does
	Content     Content
	Transform   *Shape
	Each        bool // the content is a list, and Transform is for each item
	Repeats     bool
	Joins       bool
	Join        string
	Required    bool
	Default     string // JSON, if there is one
	Unread      bool   // only the default gives it
}

// Use is what a field is to a message.
type Use uint8

// The uses.
const (
	UseOther Use = iota
	UseContent
	UseReasoning
	UseCalls
)

// Content says how a region's text becomes a value.
type Content struct {
	Kind  ContentKind
	Strip bool

	// For JSON.
	BareKeys bool
	OrText   bool        // what is no JSON is a string
	Quotes   [][2]string // further ones, between which nothing is escaped

	// For tags.
	Tag       *Pattern
	OpenEnded bool // once Tag has come to the group "value", it matches there or nowhere
	Merge     bool // a repeated key makes a list
	By        string
	Cases     []Case // by the text of the group By

	// For lines.
	LineBreak, Colon string

	Value *Content // of a tag or a line; nil for the text as it is
}

// A Case is how to read the value of a tag in which a group has some text.
type Case struct {
	Text  string
	Value *Content
}

// ContentKind is one of transformers' content parsers.
type ContentKind uint8

// The kinds.
const (
	ContentText ContentKind = iota
	ContentInt
	ContentFloat
	ContentBool
	ContentJSON
	ContentTags
	ContentLines
	ContentPython
)

// A Shape makes a value from a region's content and groups.
type Shape struct {
	Kind  ShapeKind
	JSON  string   // of a constant
	Names []string // the path of a lookup, or the keys of an object
	Items []Shape
}

// ShapeKind is a kind of Shape.
type ShapeKind uint8

// The kinds.
const (
	ShapeConstant ShapeKind = iota
	ShapeLookup
	ShapeObject
	ShapeList
)
