package chatfmt

// Grammar is how a model writes a reply.
type Grammar struct{}
