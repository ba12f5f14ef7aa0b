package chatfmt

// Habits is how a template wants a request.
type Habits struct{}
