// Package console is the page in the user's browser: activity, changes, approvals,
// plugins and hosts. It decides nothing, and makes every change through internal/manage.
//
// It can change grants, so it is part of the wall. wall.go admits requests, session.go
// has the credentials, and the gates refuse its ports to every plugin.
//
// Pages are rendered here. A small script fetches them, since the credential has to be
// a header: a cookie would go to every other port of this machine too. A view is a file
// that adds its routes, a template under web/, and a line in views.go.
//
// There is no build step. "go test ./e2e/console -screenshots DIR" saves every view in
// light, dark and narrow, and "-run Readme -update" makes the README's picture again.
package console
