package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/tokgen/tokgen/gen"
	"github.com/tokgen/tokgen/internal/host/terminal"
)

const inspectSynopsis = "tokgen inspect [-json] SOURCE"

type inspectVerb struct {
	sourceFlags
	json bool
}

func (*inspectVerb) usage() string {
	return "Usage: " + inspectSynopsis + `

Shows a tokenizer's pipeline and vocabulary, the shortcuts that were proven
for it, and the sizes of its tables.

` + sourceHelp + `
Flags:
  -json             print JSON
` + sourceFlagsHelp
}

func (v *inspectVerb) declare(flags *flag.FlagSet) {
	v.sourceFlags.declare(flags)
	flags.BoolVar(&v.json, "json", false, "")
}

func (v *inspectVerb) run(args []string, s streams) error {
	if err := cmp.Or(oneSource(args), v.validate()); err != nil {
		return err
	}
	report, err := compile(&v.sourceFlags, args[0], s.stderr, gen.Inspect)
	if err != nil {
		return err
	}
	if !v.json {
		return printReport(s.stdout, report)
	}
	return printJSON(s.stdout, report)
}

// printJSON also escapes the characters that JSON allows and a terminal would act on.
func printJSON(out io.Writer, v any) error { return printIndented(out, v, "  ") }

// printIndented is printJSON, which without an indent takes one line.
func printIndented(out io.Writer, v any, indent string) error {
	var raw, escaped bytes.Buffer
	e := json.NewEncoder(&raw)
	e.SetIndent("", indent)
	e.SetEscapeHTML(false)
	if err := e.Encode(v); err != nil {
		return err
	}
	for _, r := range raw.String() {
		if r > '~' && terminal.Obeyed(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	_, err := escaped.WriteTo(out)
	return err
}

func printReport(out io.Writer, r *gen.Report) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(name, format string, args ...any) {
		fmt.Fprintf(w, "  %s\t%s\n", terminal.Printable(name, ""), terminal.Printable(strings.TrimSpace(fmt.Sprintf(format, args...)), ""))
	}
	fmt.Fprintln(w, "Source")
	row("sha256", "%s", r.SHA256)

	fmt.Fprintln(w, "\nPipeline")
	for _, s := range r.Pipeline {
		row(s.Stage, "%s  %s", s.Type, s.Detail)
	}

	fmt.Fprintln(w, "\nVocabulary")
	v := r.Vocabulary
	row("size", "%d tokens, largest id %d", v.Size, v.LargestID)
	row("added", "%d, of which %d special", v.Added, v.Special)
	row("merges", "%d", v.Merges)
	row("token length", "least %d, mean %.2f, most %d bytes", v.LeastBytes, v.MeanBytes, v.MostBytes)

	fmt.Fprintln(w, "\nPlan")
	for _, f := range r.Facts {
		row(f.Topic, "%s", f.Text)
	}

	fmt.Fprintln(w, "\nTables")
	for _, t := range append(r.Tables, gen.Table{Name: "total", Bytes: r.BlobBytes}) {
		row(t.Name, "%d bytes", t.Bytes)
	}
	return w.Flush()
}
