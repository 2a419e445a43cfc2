// Command soak runs three servers on one home through a long mix of calls and
// faults, and checks what they promise. docs/reliability.md has the method.
//
//	go run ./bench/soak [-calls N] [-seed N] [-javascript=false] [-native=false]
package main

import (
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/mcprun/mcprun/internal/testkit"
)

func main() {
	log.SetFlags(0)
	p := plan{rounds: 20, faultEvery: 250}
	flag.IntVar(&p.calls, "calls", 200_000, "how many calls to make")
	flag.Uint64Var(&p.seed, "seed", 1, "what chooses the calls")
	flag.BoolVar(&p.javascript, "javascript", true, "include a JavaScript server and a jco component, which need npm to build")
	flag.BoolVar(&p.native, "native", true, "include a native program, which needs the jail and FUSE")
	flag.Parse()
	if flag.NArg() > 0 || p.calls < p.rounds {
		flag.Usage()
		os.Exit(2)
	}
	var t testkit.Standalone
	s := newSoak(&t, p)
	s.run(log.Printf)
	fmt.Print(s.report())
	if err := s.tally.err(); err != nil {
		t.Fatalf("\nFAILED\n%v", err)
	}
	t.Finish()
}
