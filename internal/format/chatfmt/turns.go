package chatfmt

// Turns is where a template puts what the assistant wrote.
type Turns struct {
	Marked bool // by generation blocks
}
