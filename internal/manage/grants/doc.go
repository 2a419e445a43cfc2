// Package grants is the algebra of grants: adding to one, taking from one, and
// carrying one over to another release. It stores nothing.
package grants
