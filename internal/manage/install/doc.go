// Package install owns every change to what is installed and granted: sources,
// verification, consent, update and rollback.
//
// An install has four steps, which Install takes in turn. A caller that asks one
// question for many plugins takes them itself:
//
//	plan, err := in.Plan(ctx, request) // fetch, verify, scan, compare; stores nothing
//	plan.Show()                        // the consent screen, or the changes
//	err = plan.Confirm(ctx)            // by the request's flags, or by asking
//	err = plan.Commit(ctx)             // compile, then replace the record
//
// A kind of source is one file that calls Register.
//
// It may import the store, the runtime and all below them, and no command line.
package install
