package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/author"
	"github.com/mcprun/mcprun/internal/base/term"
)

func init() { register(groupAuthor, testCommand) }

func testCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "test [DIR]",
		Short: "Run a plugin's recorded calls in the sandbox",
		Long: `Test builds the plugin in DIR, then makes the calls in its plugin.test.toml, in
order, in the real sandbox. Requests get the responses recorded there, and never
reach the network.

  [[call]]
  tool = "get_weather"
  args = { city = "Oslo" }
  contains = "4°C"

  [[call.http]]
  request = "GET https://api.example.com/now?city=Oslo"
  body = '{"celsius": 4}'`,
		Example: `  mcprun test
  mcprun test plugins/weather --json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFolder,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.test(cmd.Context(), folderArg(args), asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the outcomes as JSON")
	return cmd
}

type testOutcome struct {
	Name     string   `json:"name"`
	Passed   bool     `json:"passed"`
	Problems []string `json:"problems,omitempty"`
}

func (a *app) test(ctx context.Context, dir string, asJSON bool) error {
	replay, calls, err := a.startReplay(ctx, dir)
	if err != nil {
		return err
	}
	defer replay.Close()
	var outcomes []testOutcome
	failed := 0
	for _, call := range calls {
		got := replay.Run(ctx, call)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		outcome := testOutcome{call.Name, len(got.Problems) == 0, got.Problems}
		if !outcome.Passed {
			failed++
			for _, denial := range got.Denials {
				outcome.Problems = append(outcome.Problems, explainToAuthor(denial, grantInTest(denial)))
			}
		}
		if outcomes = append(outcomes, outcome); !asJSON {
			a.printOutcome(outcome)
		}
	}
	if asJSON {
		err = a.printJSON(outcomes)
	}
	a.ui.Printf("%d passed, %d failed.\n", len(calls)-failed, failed)
	if err == nil && failed > 0 {
		return errReported
	}
	return err
}

func (a *app) startReplay(ctx context.Context, dir string) (*author.Replay, []author.RecordedCall, error) {
	if _, err := author.ReadManifest(dir); err != nil {
		return nil, nil, err
	}
	suite, err := author.ReadSuite(dir)
	if err != nil {
		return nil, nil, err
	}
	builder, options, err := a.builder()
	if err != nil {
		return nil, nil, err
	}
	defer builder.Runtime.Close()
	pkg, err := builder.Build(ctx, dir)
	if err != nil {
		return nil, nil, err
	}
	replay, err := author.NewReplay(options, dir, pkg, suite)
	return replay, suite.Calls, err
}

func (a *app) printOutcome(outcome testOutcome) {
	verdict := "ok  "
	if !outcome.Passed {
		verdict = "FAIL"
	}
	fmt.Fprintf(a.stdout, "%s %s\n", verdict, term.Clean(outcome.Name))
	for _, problem := range outcome.Problems {
		fmt.Fprintf(a.stdout, "     %s\n", strings.ReplaceAll(strings.TrimSpace(term.CleanLines(problem)), "\n", "\n       "))
	}
}

// grantInTest says how the test file gives what a denial lacks.
func grantInTest(d *hostfuncs.Denial) string {
	switch {
	case len(d.Flag) > 0 && (d.Flag[0] == "--read" || d.Flag[0] == "--write"):
		return fmt.Sprintf("list a folder of the plugin's under %s in %s", d.Flag[0][2:], author.TestFile)
	case len(d.Command) > 0 && d.Command[0] == "config":
		return "give the setting a value under [config] in " + author.TestFile
	case len(d.Command) > 0 && d.Command[0] == "secret":
		return "give the secret a value under [secrets] in " + author.TestFile
	}
	return ""
}
