// Package adopt works out what someone else's Node server needs in the sandbox,
// and why it does not run there. It reads the survey of the server's code, and
// tries its tools with no grant. It grants nothing and stores nothing: what it
// finds becomes a question, a note or the next step of a refusal.
package adopt
