// Package classifier plans the table and the kernels that turn text into atoms.
package classifier

import (
	"fmt"
	"unicode"

	"github.com/tokgen/tokgen/internal/plan/unit"
	"github.com/tokgen/tokgen/runtime/tokimpl"
	"github.com/tokgen/tokgen/tables"
)

// Code asks the emitter for the kernels of one classifier.
type Code struct {
	Name       string
	Classifier *tokimpl.Classifier
}

// Kernels names the variable that lists the kernels.
func (c Code) Kernels() string { return c.Name + "Kernels" }

// Build returns the classifier that gives atom i to the code points of atoms[i]. The sets
// are disjoint, cover all code points and number at most tokimpl.MaxAtoms. Equal
// partitions get the same classifier.
func Build(u *unit.Unit, atoms []*unicode.RangeTable) *tokimpl.Classifier {
	if len(atoms) > tokimpl.MaxAtoms {
		panic(fmt.Sprintf("classifier: %d atoms, but at most %d fit", len(atoms), tokimpl.MaxAtoms))
	}
	table := u.Blob.Add("atoms", tables.AtomTable(atoms))
	for _, code := range u.Code {
		if known, ok := code.(Code); ok && known.Classifier.Table == table {
			return known.Classifier
		}
	}
	code := Code{Name: u.Name("classify"), Classifier: &tokimpl.Classifier{Table: table}}
	u.Bind(&code.Classifier.Kernels, "&"+code.Kernels())
	u.Code = append(u.Code, code)
	return code.Classifier
}
