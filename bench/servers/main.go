// Command servers installs npm servers into Wasm as a user would, makes one call
// of each against stand-ins on loopback, and prints a Markdown table with the
// share that answered. Each server is a file of rows/; row.go has the format.
// With -pypi it does the same for those of pypi/, in the jail.
// Only the registry is reached, and the servers run only inside mcprun.
//
//	go run ./bench/servers [-v] [-pypi] [ROW...]
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/testkit"
)

func main() {
	log.SetFlags(0)
	verbose := flag.Bool("v", false, "show each command, what it printed, and the requests that the stand-in got")
	pypi := flag.Bool("pypi", false, "try the Python servers, in the place of npm's")
	flag.Parse()
	rows, err := readRows(*pypi, flag.Args())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print("| package | installed with | result |\n| --- | --- | --- |\n")
	var tried, answered, failed, unseen, firstTry int
	for _, r := range rows {
		t := &trial{row: r, verbose: *verbose, T: new(testkit.Standalone)}
		err, result := t.run(), "is warned of, and not counted"
		t.T.Finish()
		if r.Warning == "" {
			tried++
		}
		if err != nil {
			log.Printf("%s: %v", r.Package, err)
			result, _, _ = strings.Cut("FAILS: "+err.Error(), "\n")
			failed++
		} else if r.Warning == "" {
			result = fmt.Sprintf("%s; `%s` answers", term.Count(t.tools, "tool"), r.Tool)
			answered++
		}
		if r.FirstTry != nil {
			if unseen++; *r.FirstTry {
				firstTry++
			}
		}
		fmt.Printf("| `%s` | %s | %s |\n", r.Package, cell(r.Install), strings.ReplaceAll(result, "|", `\|`))
	}
	fmt.Printf("\n%d of %d install and answer.\n", answered, tried)
	if unseen > 0 {
		fmt.Printf("Of the %d that were new to mcprun when their rows were written, %d did so at the first try.\n", unseen, firstTry)
	}
	if failed > 0 {
		os.Exit(1)
	}
}

func cell(flags []string) string {
	if len(flags) == 0 {
		return ""
	}
	return "`" + strings.ReplaceAll(strings.Join(flags, " "), "|", `\|`) + "`"
}
