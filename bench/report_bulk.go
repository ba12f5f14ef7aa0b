package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
)

const (
	leastBulk     = 150 // MB of JSON Lines
	loadedProgram = workDir + "/loaded.exe"
)

// bulkFlags say where the bulk regime gets its text and puts its files.
type bulkFlags struct {
	prose, code, chinese string
	inputs, memory       string
	megabytes            int
}

// A bulkRun is the bulk regime's corpora, and its jobs: one for each model.
type bulkRun struct {
	*bench
	prose, code, chinese bulkText
	outputs              string
	ours, bases          []job // bases is empty without -base
}

// bulkReport times `dataset` as a whole process.
func (b *bench) bulkReport() (err error) {
	r := bulkRun{bench: b}
	if err := errors.Join(r.prepareTexts(), goBuild(loadedProgram, "./loaded")); err != nil {
		return err
	}
	if r.outputs, err = os.MkdirTemp(b.bulk.memory, "tokgen-bulk"); err != nil {
		return err
	}
	defer os.RemoveAll(r.outputs)
	if err := r.prepareJobs(); err != nil {
		return err
	}
	parts := []struct {
		name    string
		measure func() error
	}{{"growth", r.growth}, {"peer", r.peer}, {"batch", r.batch}, {"cores", r.cores}, {"serial", r.serial}}
	for _, part := range parts {
		if b.regimes.allows(part.name) {
			err = errors.Join(err, part.measure()) // the other parts' figures are still worth having
		}
	}
	return err
}

func (r *bulkRun) prepareTexts() error {
	flags := r.bulk
	r.prose = bulkText(filepath.Join(flags.inputs, "prose"))
	r.code = bulkText(filepath.Join(flags.inputs, "code"))
	r.chinese = bulkText(filepath.Join(flags.inputs, "chinese"))
	limit := flags.megabytes * 1e6
	return errors.Join(
		r.prose.prepare(flags.prose, limit, bulkText.writeWhole, bulkText.writeTiny),
		r.code.prepare(flags.code, limit, bulkText.writeWhole, bulkText.writeTiny, bulkText.writeTenth, bulkText.writePacked),
		r.chinese.prepare(flags.chinese, limit, bulkText.writeEscaped),
	)
}

func (r *bulkRun) prepareJobs() error {
	// The load cache is the run's own, so that the user's is left as it was.
	cache, err := filepath.Abs(filepath.Join(workDir, "cache"))
	if err := errors.Join(err, os.Setenv("TOKGEN_CACHE", cache)); err != nil {
		return err
	}
	var tree string
	if r.base != "" {
		if tree, err = checkOut(r.base); err != nil {
			return err
		}
	}
	for _, spec := range r.models.or("gpt2", "gpt-oss") {
		m, err := r.openModel(spec)
		if err != nil {
			return err
		}
		ours, err := newJob(tokgenProgram, m, filepath.Join(r.outputs, "ours"), r.code.tenth())
		if err != nil {
			return err
		}
		r.ours = append(r.ours, ours)
		if r.base == "" {
			continue
		}
		base, err := newJob(filepath.Join(tree, "tokgen.exe"), m, filepath.Join(r.outputs, "base"), r.code.tenth())
		if err != nil {
			return err
		}
		r.bases = append(r.bases, base)
	}
	return nil
}

func (r *bulkRun) growth() error {
	// A child's peak memory starts at its parent's, which has held whole corpora. This resets it.
	debug.FreeOSMemory()
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
		return err
	}
	t := &table{
		title: "Ten times the corpus", note: "Every tenth document of the code, and all of it.", labels: 1,
		header: []string{"Model", "Tenth, s", "All, s", "Times", "Tenth, peak MB", "All, peak MB"},
	}
	for _, j := range r.ours {
		costs, err := alternate(r.rounds, j.reading(r.code.tenth()).run, j.reading(r.code.whole()).run)
		if err != nil {
			return err
		}
		tenth, all := costs[0], costs[1]
		t.add(j.model.name, inSeconds(tenth), inSeconds(all), number(all.seconds/tenth.seconds), number(tenth.megabytes), number(all.megabytes))
	}
	t.write(r.out)
	return nil
}

func (r *bulkRun) peer() error {
	t := &table{
		title: "Bulk, beside gigatoken",
		note: "Whole processes on all cores, with equal ids. tokgen's loading counts, with a warm load cache, and gigatoken's does not. " +
			fmt.Sprintf("An input marked * is short of the method's %d MB, so loading and a cold word cache weigh more.", leastBulk),
		labels: 2,
		header: []string{"Model", "Input", "MB", "tokgen, s", "gigatoken, s", "× gigatoken"},
	}
	if r.base != "" {
		t.header = append(t.header, r.base+", s", "× "+r.base, "Bytes")
	}
	summary := &table{title: "Times gigatoken's speed", note: "The mean is geometric.", labels: 1, header: []string{"Inputs", "Mean", "Worst"}}
	defer summary.write(r.out)
	defer t.write(r.out)
	type input struct{ name, file string }
	for _, group := range []struct {
		name   string
		inputs []input
	}{
		{"Prose and code", []input{{"prose", r.prose.whole()}, {"code", r.code.whole()}}},
		{"200-byte documents", []input{{"prose, 200 bytes", r.prose.tiny()}, {"code, 200 bytes", r.code.tiny()}}},
		{"Escaped Chinese", []input{{"Chinese, escaped", r.chinese.escaped()}}},
	} {
		var leads []float64
		for _, in := range group.inputs {
			for i := range r.ours {
				lead, err := r.race(t, i, in.name, in.file)
				if err != nil {
					return err
				}
				leads = append(leads, lead)
			}
		}
		summary.add(group.name, number(geometricMean(leads)), number(slices.Min(leads)))
	}
	return nil
}

// race adds the row of the ith model and a file to t, and returns the lead over gigatoken.
func (r *bulkRun) race(t *table, i int, name, file string) (float64, error) {
	ours := r.ours[i].reading(file)
	trials := []trial{ours.run, selfTimed(r.python, "bulk.py", ours.model.path, file, ours.output)}
	if r.base != "" {
		trials = append(trials, r.bases[i].reading(file).run)
	}
	costs, err := alternate(r.rounds, trials...)
	if err != nil {
		return 0, err
	}
	if ours.inputMegabytes() < leastBulk {
		name += " *"
	}
	lead := costs[1].seconds / costs[0].seconds
	row := []string{ours.model.name, name, number(ours.inputMegabytes()), inSeconds(costs[0]), inSeconds(costs[1]), number(lead)}
	if r.base != "" {
		same, err := ours.sameBytes(r.bases[i])
		if err != nil {
			return 0, err
		}
		verdict := "DIFFER"
		if same {
			verdict = "equal"
		}
		row = append(row, inSeconds(costs[2]), number(costs[2].seconds/costs[0].seconds), verdict)
	}
	t.add(row...)
	return lead, nil
}

func (r *bulkRun) batch() error {
	t := &table{
		title: "`dataset` beside one `EncodeBatch`", labels: 2,
		note:   "The call is the first of a process that has its model and its texts in memory already. `dataset` is a whole process.",
		header: []string{"Model", "Input", "dataset, s", "EncodeBatch, s", "Times the cost"},
	}
	for _, text := range []bulkText{r.prose, r.code} {
		for _, j := range r.ours {
			call := selfTimed(loadedProgram, "-cache", os.Getenv("TOKGEN_CACHE"), "-batch", text.texts(), j.model.path)
			costs, err := alternate(r.rounds, j.reading(text.whole()).run, call)
			if err != nil {
				return err
			}
			t.add(j.model.name, text.name(), inSeconds(costs[0]), inSeconds(costs[1]), number(costs[0].seconds/costs[1].seconds))
		}
	}
	t.write(r.out)
	return nil
}

// bothForms returns a job for the code as one plain file, and one for it as many packed files.
func (r *bulkRun) bothForms(j job) []job {
	return []job{j.reading(r.code.whole()), j.reading(r.code.packed()...)}
}

func (j job) form() string {
	if len(j.files) == 1 {
		return "one plain file"
	}
	return fmt.Sprintf("%d .gz files", len(j.files))
}

func (r *bulkRun) cores() error {
	if runtime.NumCPU() < 2 {
		return errors.New("comparing cores needs two; leave out cores and serial with -regimes")
	}
	t := &table{
		title: "Two cores against one", note: "The code. Busy cores are the CPU time of the run on two, over its length.", labels: 2,
		header: []string{"Model", "Input", "One, s", "Two, s", "Times", "Busy cores"},
	}
	for _, ours := range r.ours {
		for _, j := range r.bothForms(ours) {
			costs, err := alternate(r.rounds, j.on(1).run, j.on(2).run)
			if err != nil {
				return err
			}
			one, two := costs[0], costs[1]
			t.add(j.model.name, j.form(), inSeconds(one), inSeconds(two), number(one.seconds/two.seconds), number(two.cpuSeconds/two.seconds))
		}
	}
	t.write(r.out)
	return nil
}

func (r *bulkRun) serial() error {
	t := &table{
		title: "CPU time that only one core can do, in percent", labels: 4,
		note: "One profile of the code each. Loading does not grow with the corpus. Writing is the kernel's work while it holds " +
			"an output file's lock. With 2,000 samples, a share of 2% has a standard error of 0.3.",
		header: []string{"Program", "Model", "Input", "The rest is in", "Samples", "All", "Loading", "Writing", "The rest"},
	}
	for _, each := range slices.Concat(r.ours, r.bases) {
		name := ourName
		if each.program != tokgenProgram {
			name = r.baseName()
		}
		for _, j := range r.bothForms(each) {
			samples, err := j.profile()
			if err != nil {
				fmt.Fprintf(r.out, "\nThe serial share is not measured. It needs perf, and the right to sample the kernel: %v\n", err)
				return nil
			}
			figures, rest := serialColumns(serialShares(samples))
			t.add(slices.Concat([]string{name, j.model.name, j.form(), rest, strconv.Itoa(len(samples))}, figures)...)
		}
	}
	t.write(r.out)
	return nil
}

func inSeconds(c cost) string { return strconv.FormatFloat(c.seconds, 'f', 3, 64) }
