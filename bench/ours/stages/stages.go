// Package stages adds the tasks that look inside the engine.
package stages

import (
	"log"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tokgen/tokgen/bench/ours"
	"github.com/tokgen/tokgen/bench/worker"
	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/cache"
	"github.com/tokgen/tokgen/runtime/tok"
)

// Of returns the Stages, Profile and Stores tasks for t.
func Of(t *tok.Tokenizer) ours.Tasks {
	profile := func(warm, texts []string) []worker.Figure {
		p := t.Impl.Engine().Profile(warm, texts)
		return append(stages(p, texts), counts(p)...)
	}
	return ours.Tasks{
		worker.Stages: func(texts []string) []worker.Figure {
			return stages(t.Impl.Engine().Profile(nil, texts), texts)
		},
		worker.Profile + worker.Unseen: func(texts []string) []worker.Figure { return profile(nil, texts) },
		worker.Profile + worker.Steady: func(texts []string) []worker.Figure {
			long := worker.SplitLong(texts)
			return profile(long.Warm, long.Timed)
		},
		worker.Profile + worker.Short: func(texts []string) []worker.Figure {
			long := worker.SplitLong(texts)
			return profile(slices.Concat(long.Warm, long.Timed), long.Short)
		},
		worker.Stores: func(texts []string) []worker.Figure { return stores(t, texts) },
	}
}

func stages(p engine.Profile, texts []string) (figures []worker.Figure) {
	for _, stage := range p.Stages {
		figures = append(figures, worker.Figure{Name: stage.Name, Value: float64(stage.Time) / worker.Size(texts)})
	}
	return figures
}

func counts(p engine.Profile) []worker.Figure {
	return slices.Concat(
		quotient("Misses, %", 100*p.Misses, p.Pieces),
		quotient("Words a merge call", p.Merged, p.MergeCalls),
		quotient("ns a miss", p.MissTime, time.Duration(p.Misses)),
	)
}

func stores(t *tok.Tokenizer, texts []string) []worker.Figure {
	before := processorTime()
	ours.Crowd(texts, t)
	spent := processorTime() - before
	stats := cache.ReadStats()
	return slices.Concat(
		quotient(worker.Lost, 100*stats.Lost, stats.Offered),
		quotient(worker.Serial, 100*stats.Renewing, spent),
	)
}

// quotient returns no figure if nothing was counted, since a zero would pass for a measurement.
func quotient[N ~int | ~int64](name string, dividend, divisor N) []worker.Figure {
	if divisor == 0 {
		return nil
	}
	return []worker.Figure{{Name: name, Value: float64(dividend) / float64(divisor)}}
}

// processorTime returns the user and system time of all threads.
func processorTime() (spent time.Duration) {
	const (
		userField = 13
		tick      = 10 * time.Millisecond
	)
	stat, err := os.ReadFile("/proc/self/stat")
	if err != nil {
		log.Fatal("measuring processor time needs Linux: ", err)
	}
	for _, field := range strings.Fields(string(stat))[userField:][:2] {
		ticks, err := strconv.Atoi(field)
		if err != nil {
			log.Fatal(err)
		}
		spent += time.Duration(ticks) * tick
	}
	return spent
}
