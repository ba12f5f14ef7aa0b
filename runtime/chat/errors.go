package chat

// A sentinel is an error that takes no work to make at start-up.
type sentinel string

func (s sentinel) Error() string { return string(s) }

var (
	// ErrUnsupported is for errors.Is. The template has no place for something in the request,
	// such as its tools, a role or a kind of part, or its replies cannot be read. The error names
	// which.
	ErrUnsupported error = sentinel("chat: not supported by the model's template")

	// ErrTooLong is for errors.Is. Fit cannot make the request short enough.
	ErrTooLong error = sentinel("chat: the request is too long")
)

// A detailed error is a sentinel with particulars.
type detailed struct {
	kind  error
	what  string
	cause error // the template's own error, if there was one
}

func (d *detailed) Error() string { return d.kind.Error() + ": " + d.what }

func (d *detailed) Is(target error) bool { return target == d.kind }

func (d *detailed) Unwrap() error { return d.cause }

// unsupported returns an ErrUnsupported that names what is.
func unsupported(what string) error { return &detailed{kind: ErrUnsupported, what: what} }
