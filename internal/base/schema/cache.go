package schema

import (
	"encoding/json"
	"sync"

	"github.com/mcprun/mcprun/internal/base/dialect"
)

// A Cache prepares each form of a schema when it is first needed, not at start-up.
type Cache struct {
	compiled forms[*Schema]
	listings forms[*dialect.Listing]
	outputs  forms[json.RawMessage]
}

// forms is a plain map, since looking in a sync.Map would copy the schema at every call.
type forms[T any] struct {
	mu   sync.Mutex
	made map[string]func() T
}

func (f *forms[T]) get(raw json.RawMessage, prepare func(json.RawMessage) T) T {
	f.mu.Lock()
	form := f.made[string(raw)]
	if form == nil {
		if f.made == nil {
			f.made = map[string]func() T{}
		}
		form = sync.OnceValue(func() T { return prepare(raw) })
		f.made[string(raw)] = form
	}
	f.mu.Unlock()
	return form()
}

// Get is Compile.
func (c *Cache) Get(raw json.RawMessage) *Schema { return c.compiled.get(raw, Compile) }

// Listing is dialect.Portable.
func (c *Cache) Listing(raw json.RawMessage) *dialect.Listing {
	return c.listings.get(raw, dialect.Portable)
}

// Output is dialect.PortableOutput, with room for a notice.
func (c *Cache) Output(raw json.RawMessage) json.RawMessage {
	return c.outputs.get(raw, func(raw json.RawMessage) json.RawMessage { return dialect.AllowNotice(dialect.PortableOutput(raw)) })
}
