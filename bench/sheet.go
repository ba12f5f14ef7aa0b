package main

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/bench/worker"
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

// readSheet gives each row a cell of its own.
func readSheet(data []byte) (s sheet) {
	for line := range strings.Lines(string(data)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if s.names == nil {
			s.names = fields[3:]
			continue
		}
		c := cell{fields[1], fields[2], map[string]*score{}}
		for i, name := range s.names {
			text, differs := strings.CutSuffix(fields[3+i], " ≠")
			if value, err := strconv.ParseFloat(text, 64); err == nil {
				c.scores[name] = &score{samples: map[string][]float64{fields[0]: {value}}, differs: differs}
			}
		}
		s.cells = append(s.cells, c)
	}
	return s
}

// A ratio is a row of the summary: our figure over the best of some peers, in some cells.
type ratio struct {
	title, figure          string
	models, corpora, peers list // nil for all
}

var ratios = []ratio{
	{title: "GPT family, unseen", figure: worker.Unseen, models: gptModels},
	{title: "The four that every peer loads, on four corpora", figure: worker.Unseen, models: list{"gpt2", "gpt-oss", "deepseek", "qwen3"}, corpora: list{"english", "code", "chinese", "russian"}},
	{title: "GPT family, steady", figure: worker.Steady, models: gptModels},
	{title: "GPT family, replay", figure: worker.Replay, models: gptModels},
	{title: "GPT family, short, a call each", figure: worker.Short, models: gptModels},
	{title: "GPT family, short, in batches", figure: worker.Grouped, models: gptModels},
	{title: "GPT family, decode", figure: worker.Decode, models: gptModels},
	{title: "Other models, unseen", figure: worker.Unseen, models: otherModels},
	{title: "Other models, replay", figure: worker.Replay, models: otherModels},
	{title: "Other models, unseen, to tokenizers 0.23.3", figure: worker.Unseen, models: otherModels, peers: list{reference}},
}

func (s sheet) summary() *table {
	t := &table{labels: 2, header: []string{"Times the fastest peer", "Worst cell", "Worst", "Mean"}}
	for _, r := range ratios {
		var leads []float64
		var worst string
		for _, c := range s.cells {
			if lead := c.lead(ourName, r.figure, r.peers.or(s.names[1:]...)...); r.models.allows(c.model) && r.corpora.allows(c.corpus) && !math.IsNaN(lead) {
				if leads = append(leads, lead); lead == slices.Min(leads) {
					worst = c.model + ", " + c.corpus
				}
			}
		}
		if leads != nil {
			t.add(r.title, worst, number(slices.Min(leads)), number(geometricMean(leads)))
		}
	}
	return t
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
		"../docs/peers.svg": []byte(chart(s.cells, showcase, s.names)),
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
