package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/mcprun/mcprun/internal/testkit"
)

func init() { suites["data"] = benchData }

// benchData has few rounds, since each takes seconds. Memory has its default
// limit. The time limit is a row, so that a busy machine gives a miss and not a failure.
func benchData(b *bench) {
	const growth, sql = 10, "SELECT region, count(*), sum(amount) FROM sales GROUP BY region"
	dir, home := b.TempDir(), b.newHome()
	small, smallSum := b.salesFile(filepath.Join(dir, "small"), 50e6)
	large, largeSum := b.salesFile(filepath.Join(dir, "large"), growth*50e6)
	home.MustRun("install", "data", "--read", dir, "--yes")
	home.MustRun("limit", "data", "--timeout", "10m")
	c := b.connect(mcprunServer(home, "data_"))
	ours := func(path, want string) float64 {
		return millis(func() { c.call("query", map[string]any{"path": path, "sql": sql}, want) })
	}
	native := func() float64 {
		cmd := exec.Command(testkit.Program(b, "sqlite3"), ":memory:", ".import --csv sales.csv sales", sql)
		cmd.Dir = filepath.Dir(small)
		return millis(func() {
			output, err := cmd.Output()
			b.check(err)
			testkit.Contains(b, string(output), smallSum)
		})
	}

	ours(small, smallSum)
	var times []float64
	b.rounds = min(b.rounds, 3)
	b.compare("a grouped sum over a 50 MB CSV", "ms", 5,
		side{"mcprun", func() float64 { times = append(times, ours(small, smallSum)); return times[len(times)-1] }},
		side{"`sqlite3` with its import", native})

	b.rounds = 1
	before, longest := c.residentMB(), ours(large, largeSum)
	b.compare("a grouped sum over a 50 MB CSV", "ms", growth,
		side{"ten times the size", func() float64 { return longest }}, side{"the size", func() float64 { return median(times) }})
	b.compare("memory after that", "MB", growth, side{"ten times the size", c.residentMB}, side{"the size", func() float64 { return before }})
	b.compare("a grouped sum over a 500 MB CSV", "ms", 1,
		side{"mcprun", func() float64 { return longest }}, side{"the default time limit", func() float64 { return 30_000 }})
}

// salesFile writes about size bytes, and returns the file and the sum of one region.
func (b *bench) salesFile(dir string, size int) (path, sum string) {
	path = testkit.WriteFile(b, filepath.Join(dir, "sales.csv"), "")
	file, err := os.Create(path)
	b.check(err)
	w := bufio.NewWriterSize(file, 1<<20)
	fmt.Fprintln(w, "id,date,region,product,quantity,amount,customer")
	regions, quarters := []string{"north", "south", "east", "west", "centre", "islands", "abroad"}, 0
	for i, written := 0, 0; written < size; i++ {
		amount := i * 7919 % 4000 // in quarters, which floats add exactly
		n, _ := fmt.Fprintf(w, "%d,2024-%02d-%02d,%s,P%d,%d,%d.%02d,Customer %d\n",
			10_000_000+i, 1+i%12, 1+i%28, regions[i%7], i*31%1000, 1+i%9, amount/4, amount%4*25, i%977)
		if written += n; i%7 == 0 {
			quarters += amount
		}
	}
	b.check(w.Flush())
	b.check(file.Close())
	return path, fmt.Sprint(quarters/4, ".")
}
