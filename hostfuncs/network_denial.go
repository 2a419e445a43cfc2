package hostfuncs

import (
	"context"
	"errors"
	"fmt"

	"github.com/mcprun/mcprun/internal/base/clock"
	"github.com/mcprun/mcprun/manifest"
)

// A destination is where a guest asked to go, in the words of a denial.
type destination struct {
	capability string // "http" or "tcp"
	resource   string
	declare    string // the narrowest rule for a manifest
	grant      string // the narrowest rule for a grant
}

// refused explains a verdict that does not allow the destination.
func (d destination) refused(v manifest.Verdict) *Denial {
	denial := &Denial{Action: "reach", Resource: d.resource}
	switch v.Refusal {
	case manifest.NotGranted:
		denial.Reason, denial.Flag = "it is not granted", []string{"--" + d.capability, d.grant}
	case manifest.ReadOnlyCall:
		denial.Reason = "this tool is read-only, and the method could change something"
	case manifest.BadAddress:
		denial.Reason = "its host is neither a name nor an address in four decimal numbers"
	case manifest.SettingUnset:
		denial.Reason = "its setting " + v.Setting + " has no value (see mcprun config)"
	default:
		denial.Reason, denial.Declare = "its manifest does not declare that address", fmt.Sprintf("%s = [%.300q]", d.capability, d.declare)
	}
	return denial
}

// dialled records the outcome of a dial: the host as touched, or an address
// that is out of bounds as a denial, which it returns in place of err.
func (d destination) dialled(call *Call, host string, err error) error {
	if errors.Is(err, consoleError{}) {
		return call.Deny(&Denial{Action: "reach", Resource: d.resource, Reason: consoleError{}.Error()})
	}
	if refused, ok := errors.AsType[refusedError](err); ok {
		return call.Deny(&Denial{Action: "reach", Resource: d.resource, Reason: refused.Error()})
	}
	private, ok := errors.AsType[*privateAddressError](err)
	if !ok {
		call.TouchHost(host)
		return err
	}
	reason := private.Error() + ", so it needs a grant that names it"
	return call.Deny(&Denial{Action: "reach", Resource: d.resource, Reason: reason, Flag: []string{"--" + d.capability, d.grant}})
}

// askFlowGuard gives the flow guard its say on a host that only a wildcard allows.
// The user is not asked about one whose spelling shows that dialling will refuse it.
// A name is not looked up for this, since a lookup carries data away too.
func askFlowGuard(ctx context.Context, host string) error {
	call := CallFrom(ctx)
	if call == nil || call.BeforeWildcard == nil {
		return nil
	}
	if _, err := literalAddresses(host, false); err != nil {
		return nil //nolint:nilerr // dialling meets the same error, and makes a denial of it
	}
	defer clock.Pause(ctx)() // it may wait for the user
	return call.BeforeWildcard(ctx, host)
}
