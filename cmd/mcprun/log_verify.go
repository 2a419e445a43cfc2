package main

import (
	"errors"
	"fmt"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/state/audit"
)

func (a *app) verifyLog(asJSON bool) error {
	v, err := audit.Open(a.store().Home()).Verify()
	switch {
	case err != nil:
		return err
	case asJSON:
		err = a.printJSON(v)
	case len(v.Faults) > 0:
		for _, fault := range v.Faults {
			_, err = fmt.Fprintln(a.stdout, fault)
		}
	case v.First == 0:
		_, err = fmt.Fprintln(a.stdout, "The log has no chained entries.")
	default:
		_, err = fmt.Fprintf(a.stdout, "Entries %d to %d are whole. The last has the SHA-256 %s\n", v.First, v.Last, v.Head)
	}
	if v.Unchained > 0 {
		a.ui.Warn("%s came before the chain began, and cannot be checked", term.Count(v.Unchained, "line"))
	}
	if len(v.Faults) > 0 {
		return errors.New("the log is not whole")
	}
	return err
}
