// Package install takes one plugin from its source into a store, in four steps:
//
//	plan, err := in.Plan(ctx, request) // fetch, verify, scan, compare; stores nothing
//	plan.Show()                        // the consent screen, or the changes
//	err = plan.Confirm(ctx)            // by the request's flags, or by asking
//	err = plan.Commit(ctx)             // compile, then replace the record
//
// An update is the same, and keeps what the user decided about the old release.
package install
