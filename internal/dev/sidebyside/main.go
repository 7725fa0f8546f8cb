// Sidebyside times the fast kernels and their peers on the benchmark suite, and
// prints a table for docs/performance.md.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/klauspost/cpuid/v2"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/judge/bench"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

var (
	python   = flag.String("python", "python3", "a Python with onnxruntime, onnx, numpy and torch")
	tfPython = flag.String("tf-python", "python3", "a Python with tensorflow")
	suite    = flag.String("suite", "", "a file of cases, in place of the project's suite")
	only     = flag.String("only", "", "time only the cases whose name matches this pattern")
	threads  = flag.String("threads", "1,2", "the thread counts")
	rounds   = flag.Int("rounds", 5, "rounds, of which the best counts")
	window   = flag.Duration("window", 100*time.Millisecond, "how long a round repeats each case")
	peak     = flag.Float64("peak", 0, "one core's float32 peak in GFLOP/s, for the column that compares with it")
)

// settle is how long a library's idle threads may go on spinning.
const settle = 250 * time.Millisecond

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal("sidebyside: ", err)
	}
}

func run() error {
	lines, err := selectLines()
	if err != nil {
		return err
	}
	cases, err := bench.Cases(bytes.Join(lines, nil))
	if err != nil {
		return err
	}
	counts, err := param.Ints(*threads)
	if err != nil {
		return fmt.Errorf("-threads: %w", err)
	}
	if len(counts) == 0 {
		return errors.New("-threads needs at least one count")
	}
	tables := make([]*table, len(counts))
	for i, count := range counts {
		if tables[i], err = race(cases, lines, count); err != nil {
			return err
		}
	}
	isas := fast.ISAs()
	fmt.Printf("%s, family %d model %d, on %s\n\n",
		cpuid.CPU.BrandName, cpuid.CPU.Family, cpuid.CPU.Model, isas[len(isas)-1])
	report(os.Stdout, tables)
	return nil
}

func selectLines() ([][]byte, error) {
	pattern, err := regexp.Compile(`"name": ?"[^"]*(` + *only + `)`)
	text := bench.Suite
	if err == nil && *suite != "" {
		text, err = os.ReadFile(*suite)
	}
	if err != nil {
		return nil, err
	}
	lines := slices.Collect(bytes.Lines(text))
	return slices.DeleteFunc(lines, func(line []byte) bool { return !pattern.Match(line) }), nil
}

// race lets each library run the whole suite in turn, round after round, so
// that a slow spell of the machine falls on all alike.
func race(cases []ops.Case, lines [][]byte, threads int) (*table, error) {
	t := &table{threads: threads, rows: make([]row, len(cases))}
	for i, c := range cases {
		t.rows[i] = row{name: c.Name, peers: make([]best, len(peerNames))}
		if catalog.Is(c, catalog.Convolution) && c.Inputs[0].Spec().DType == ops.Float32 && len(c.Inputs) == 1 {
			t.rows[i].flops = 2 * catalog.Work(c)
		}
	}
	for _, name := range peerNames {
		p, err := startPeer(name, threads)
		if err != nil {
			return nil, err
		}
		defer p.stop()
		t.peers = append(t.peers, p)
	}
	for round := range *rounds {
		log.Printf("%d threads, round %d of %d", threads, round+1, *rounds)
		order := rand.Perm(len(cases)) // The first case after a pause is often slow.
		for column, p := range t.peers {
			for _, i := range order {
				ns, err := p.time(lines[i])
				if err != nil {
					return nil, err
				}
				t.rows[i].peers[column].add(ns)
			}
			time.Sleep(settle)
		}
		for _, i := range order {
			if err := t.rows[i].timeOurs(cases[i], fast.Options{Threads: threads}); err != nil {
				return nil, err
			}
		}
	}
	return t, nil
}

func (r *row) timeOurs(c ops.Case, options fast.Options) error {
	timing, err := bench.Measure(c, options, *window)
	r.ours.add(float64(timing.Ns))
	if transposed, ok := bench.InNCHW(c); ok && err == nil {
		timing, err = bench.Measure(transposed, options, *window)
		r.nchw.add(float64(timing.Ns))
	}
	return err
}
