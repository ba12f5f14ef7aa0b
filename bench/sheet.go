package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A sheet is every figure of a comparison with peers. Its file has a row for each figure,
// model and corpus, and a column for each contender.
type sheet struct {
	names []string // ours first
	cells []cell
}

func (s sheet) tsv() []byte {
	out := fmt.Appendln(nil, "figure\tmodel\tcorpus\t"+strings.Join(s.names, "\t"))
	for _, c := range s.cells {
		for _, figure := range c.scores[ourName].figures {
			out = fmt.Appendln(out, figure+"\t"+strings.Join(c.row(figure, s.names), "\t"))
		}
	}
	return out
}

// readSheet makes a cell of each run of rows with one model and corpus.
func readSheet(data []byte) (s sheet) {
	for line := range strings.Lines(string(data)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if s.names == nil {
			s.names = fields[3:]
			continue
		}
		if n := len(s.cells); n == 0 || s.cells[n-1].model != fields[1] || s.cells[n-1].corpus != fields[2] {
			s.cells = append(s.cells, cell{fields[1], fields[2], map[string]*score{}})
		}
		scores := s.cells[len(s.cells)-1].scores
		for i, name := range s.names {
			text, differs := strings.CutSuffix(fields[3+i], " ≠")
			value, err := strconv.ParseFloat(text, 64)
			if err != nil {
				continue
			}
			if scores[name] == nil {
				scores[name] = &score{samples: map[string][]float64{}, differs: differs}
			}
			scores[name].samples[fields[0]] = []float64{value}
		}
	}
	return s
}

func isBase(name string) bool { return strings.HasPrefix(name, basePrefix) }

// peers returns the names other than ours and the base's.
func (s sheet) peers() []string { return slices.DeleteFunc(slices.Clone(s.names[1:]), isBase) }

// base returns the base's name, or "".
func (s sheet) base() string {
	if i := slices.IndexFunc(s.names, isBase); i >= 0 {
		return s.names[i]
	}
	return ""
}

var summaryInPage = regexp.MustCompile(`(?m)^\| Times the fastest peer.*\n(\|.*\n)*`)

// drawn returns the manual's files as docs/peers.tsv would have them.
func drawn() (map[string][]byte, error) {
	const page = "../docs/performance.md"
	data, err := os.ReadFile("../docs/peers.tsv")
	text, pageErr := os.ReadFile(page)
	s := readSheet(data)
	var summary bytes.Buffer
	s.summary().write(&summary)
	return map[string][]byte{
		page:                summaryInPage.ReplaceAllLiteral(text, summary.Bytes()),
		"../docs/peers.svg": []byte(s.chart(showcase)),
	}, errors.Join(err, pageErr)
}

func drawDocs() error {
	files, err := drawn()
	for name, data := range files {
		if err == nil {
			err = os.WriteFile(name, data, 0o644)
		}
	}
	return err
}
