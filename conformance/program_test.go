package conformance

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The main.go of a program, given its imports, its tokenizers and their self-tests.
const (
	checkerSource = `package main
import ("` + tokgenPath + `/conformance/check"; "` + tokgenPath + `/runtime/tok")
%[1]s
func main() { check.Main(map[string]*tok.Tokenizer{%[2]s}) }
`

	// This one is also a test binary, when its first argument is a flag of one.
	selfTestingSource = `package main
import ("os"; "regexp"; "strings"; "testing")
import ("` + tokgenPath + `/conformance/check"; "` + tokgenPath + `/runtime/tok")
%[1]s
func main() {
	if strings.HasPrefix(os.Args[1], "-test.") {
		testing.Main(regexp.MatchString, []testing.InternalTest{%[3]s}, nil, nil)
	}
	check.Main(map[string]*tok.Tokenizer{%[2]s})
}
`
)

// link builds the program that holds the packages, and returns its path.
func (m *module) link(t *testing.T, b build, packages []*generated) string {
	var imports, tokenizers, tests strings.Builder
	for _, g := range packages {
		alias := g.alias()
		fmt.Fprintf(&imports, "import %s %q\n", alias, modulePath+"/"+g.folder())
		fmt.Fprintf(&tokenizers, "%q: %s.Tokenizer,\n", g.folder(), alias)
		for _, test := range g.selfTests {
			fmt.Fprintf(&tests, "{Name: \"%[1]s.%[2]s\", F: func(t *testing.T) { t.Parallel(); %[1]s.%[2]s(t) }},\n", alias, test)
		}
	}
	source := checkerSource
	if b.selfTests() {
		source = selfTestingSource
	}
	m.write(t, "main.go", fmt.Sprintf(source, &imports, &tokenizers, &tests))
	program := filepath.Join(m.dir, "program.exe")
	m.run(t, b.env(), "go", "build", "-buildvcs=false", "-ldflags=-s -w", b.tagsFlag(), "-o", program, ".")
	return program
}

// runSelfTests runs the tests that were generated with the packages.
func (m *module) runSelfTests(t *testing.T, b build, program string, packages []*generated) {
	output := m.run(t, nil, append(b.command(program), "-test.v")...)
	for _, g := range packages {
		assert.Contains(t, output, "--- PASS: "+g.alias()+".TestFingerprint ")
	}
}

// alias is the name under which the program imports the package.
func (g *generated) alias() string { return string(g.profile) + g.pkg() }
