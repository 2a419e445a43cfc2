package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcprun/mcprun/internal/testkit"
)

// A gauge is something of a server's that must not grow with the calls it has served.
type gauge struct {
	name string
	// slack is what comes and goes by itself: kept-alive connections, warm
	// instances, a jail, segments of the journal, threads and garbage.
	slack int
	// warming is added to it in a short run, which ends while each guest's heap
	// is still growing to its working size.
	warming int
	read    func(*server) (int, error)
}

var gauges = func() []gauge {
	all := []gauge{{"goroutines", 24, 0, goroutines}}
	if runtime.GOOS == "linux" {
		all = append(all, gauge{"descriptors", 24, 0, descriptors})
		// The race detector's own memory only grows.
		if !testkit.Race() {
			all = append(all, gauge{"resident MiB", 48, 96, residentMiB}, gauge{"memory mappings", 40, 0, mappings})
		}
	}
	return all
}()

// A sample is each gauge's reading, by name.
type sample map[string]int

func (s sample) String() string {
	var parts []string
	for _, g := range gauges {
		parts = append(parts, fmt.Sprint(s[g.name], " ", g.name))
	}
	return strings.Join(parts, ", ")
}

// rest lets a server return its garbage to the system, which it does once calls stop.
const rest = time.Second

func (s *soak) measure() {
	// One such reading at the end keeps garbage from being taken for a leak, and is all that a short run has time for.
	if s.calls >= shortRun || len(s.samples) == s.rounds-1 {
		time.Sleep(rest)
	}
	readings := sample{}
	for _, g := range gauges {
		reading, err := g.read(s.servers[0].Load())
		s.tally.note(err)
		readings[g.name] = reading
	}
	s.samples = append(s.samples, readings)
}

// floors returns the lowest reading in the second quarter of the samples, when
// all is warm, and in the last. A leak raises the floor; a busy moment does not.
func (g gauge) floors(samples []sample) (early, late int) {
	lowest := func(samples []sample) int {
		return slices.MinFunc(samples, func(a, b sample) int { return a[g.name] - b[g.name] })[g.name]
	}
	n := len(samples)
	return lowest(samples[n/4 : n/2]), lowest(samples[n-n/4:])
}

// shortRun is the number of calls below which a run's second quarter is not yet warm.
const shortRun = 50_000

// allowance is how much the gauge may grow in a run of so many calls.
func (g gauge) allowance(calls int) int {
	if calls < shortRun {
		return g.slack + g.warming
	}
	return g.slack
}

func level(samples []sample, calls int) error {
	var errs []error
	for _, g := range gauges {
		if early, late := g.floors(samples); late > early+g.allowance(calls) {
			errs = append(errs, fmt.Errorf("%s grew from %d to %d", g.name, early, late))
		}
	}
	return errors.Join(errs...)
}

// goroutines waits for a listing that began after it was called.
func goroutines(s *server) (int, error) {
	next := len(s.log.goroutines()) + 1
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if counts := s.log.goroutines(); len(counts) > next && counts[next] > 0 {
			return counts[next], nil
		}
		select {
		case <-s.ended:
			return 0, errors.New("the first server has ended")
		case <-time.After(10 * time.Millisecond):
		}
	}
	return 0, errors.New("the Go runtime did not list its goroutines")
}

func (s *server) proc(name string) string { return fmt.Sprintf("/proc/%d/%s", s.cmd.Process.Pid, name) }

func descriptors(s *server) (int, error) {
	open, err := os.ReadDir(s.proc("fd"))
	return len(open), err
}

func mappings(s *server) (int, error) {
	maps, err := os.ReadFile(s.proc("maps"))
	return strings.Count(string(maps), "\n"), err
}

func residentMiB(s *server) (int, error) {
	status, err := os.ReadFile(s.proc("status"))
	match := regexp.MustCompile(`VmRSS:\s*(\d+) kB`).FindSubmatch(status)
	if match == nil {
		return 0, errors.Join(errors.New("cannot read the server's memory"), err)
	}
	kib, err := strconv.Atoi(string(match[1]))
	return kib >> 10, err
}
