package main

import (
	"fmt"
	"log"
	"math"
	"slices"

	"github.com/tokgen/tokgen/bench/worker"
)

// A score is what one contender did in one cell.
type score struct {
	samples map[string][]float64 // by figure
	figures []string             // in the order first seen
	failure string               // shown in place of figures
	differs bool                 // its ids are not ours
}

func (s *score) add(result worker.Result) {
	if result.Refusal != "" {
		s.failure = "cannot load"
	} else if result.Error != "" {
		s.failure = "fails"
	}
	for _, f := range result.Figures {
		if s.samples[f.Name] == nil {
			s.figures = append(s.figures, f.Name)
		}
		s.samples[f.Name] = append(s.samples[f.Name], f.Value)
	}
}

// median is NaN if there is no such figure.
func (s *score) median(figure string) float64 {
	if s == nil {
		return math.NaN()
	}
	return median(s.samples[figure])
}

func (s *score) text(figure string) string {
	switch {
	case s == nil:
		return missing
	case s.failure != "":
		return s.failure
	case s.differs:
		return number(s.median(figure)) + " ≠"
	default:
		return number(s.median(figure))
	}
}

// A cell is every contender's score for one model and corpus.
type cell struct {
	model, corpus string
	scores        map[string]*score // by contender
}

func newCell(model, corpus string, contenders []*contender) cell {
	c := cell{model, corpus, map[string]*score{}}
	for _, con := range contenders {
		c.scores[con.name] = &score{samples: map[string][]float64{}}
	}
	return c
}

// measure checks ids against those of the first contender, and then times the tasks, the
// contenders taking turns so that a slow spell of the machine falls on all.
func (b *bench) measure(model string, texts corpus, contenders []*contender, tasks ...string) (cell, error) {
	log.Printf("%s, %s", model, texts.name)
	c := newCell(model, texts.name, contenders)
	var want []uint32
	for i, con := range contenders {
		result, err := con.ask(worker.Check, texts.timed, 1)
		if err != nil {
			return c, err
		}
		if i == 0 {
			want = result.Sums
		}
		c.scores[con.name].add(result)
		c.scores[con.name].differs = !slices.Equal(result.Sums, want[:min(len(result.Sums), len(want))])
	}
	for range b.rounds {
		for _, task := range tasks {
			if err := c.sample(contenders, task, texts.documents, 1); err != nil {
				return c, err
			}
		}
	}
	return c, nil
}

// alone has our worker do a task in every round, with no check of ids.
func (b *bench) alone(model string, ours *contender, task string, texts corpus, cores int) (*score, error) {
	contenders := []*contender{ours}
	c := newCell(model, texts.name, contenders)
	for range b.rounds {
		if err := c.sample(contenders, task, texts.documents, cores); err != nil {
			return nil, err
		}
	}
	return c.scores[ours.name], nil
}

// sample has each contender that has not failed do a task once.
func (c cell) sample(contenders []*contender, task string, texts textSet, cores int) error {
	for _, con := range contenders {
		s := c.scores[con.name]
		if s.failure != "" {
			continue
		}
		result, err := con.ask(task, texts, cores)
		if err != nil {
			return err
		}
		if result.Error != "" && con.name == ourName {
			return fmt.Errorf("%s, %s: %s", c.model, task, result.Error)
		}
		s.add(result)
	}
	return nil
}

// lead returns a contender's figure divided by the best among the named peers, or NaN if
// there is none. A peer whose ids differ counts too: one document that spells a special token
// marks every fast peer, and leaving them out would compare tokgen with the slowest.
func (c cell) lead(name, figure string, peers ...string) float64 {
	best := math.NaN()
	for _, peer := range peers {
		if value := c.scores[peer].median(figure); !math.IsNaN(value) && !(value <= best) {
			best = value
		}
	}
	return c.scores[name].median(figure) / best
}

// row returns the cell's names and each named contender's figure.
func (c cell) row(figure string, names []string) []string {
	row := []string{c.model, c.corpus}
	for _, name := range names {
		row = append(row, c.scores[name].text(figure))
	}
	return row
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func geometricMean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += math.Log(value)
	}
	return math.Exp(sum / float64(len(values)))
}
