package manage

import (
	"errors"
	"slices"

	"github.com/mcprun/mcprun/internal/state/store"
)

// ErrNotWaiting is the error of an answer to a call that no longer waits.
var ErrNotWaiting = errors.New("this question is no longer open")

// Waiting returns the calls that were refused for want of an answer, newest first.
func (m *Manager) Waiting() []*store.Approval {
	waiting := m.User.AskedApprovals()
	slices.SortFunc(waiting, func(a, b *store.Approval) int { return b.Expires.Compare(a.Expires) })
	return waiting
}

// Answer answers the waiting call that has the whole of key. It holds when the same call is made again.
func (m *Manager) Answer(key string, choice store.Choice) error {
	for _, a := range m.Waiting() {
		if a.Key == key && a.Offers(choice) {
			a.Choice = choice
			return m.User.AnswerApproval(a, choice != store.Deny)
		}
	}
	return ErrNotWaiting
}
