package format

// Name is the one format that this runtime reads and the generator beside it writes. It is a hash
// of the engine's stored structs, of the constants of this package, and of a template's op codes.
// TestTheFormatsNameIsCurrent in package tokimpl gives the new name when any of those changes.
const Name = "d4c66c5d"

// Revision goes into Name. Raise it when something stored changes its meaning but not its shape.
const Revision = 1
