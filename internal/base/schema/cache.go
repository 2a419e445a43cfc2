package schema

import (
	"encoding/json"
	"sync"

	"github.com/mcprun/mcprun/internal/base/dialect"
)

// A Cache prepares each form of a schema when it is first needed, not at start-up.
type Cache struct{ compiled, listings, outputs sync.Map }

func cached[T any](made *sync.Map, raw json.RawMessage, prepare func(json.RawMessage) T) T {
	get, ok := made.Load(string(raw))
	if !ok {
		get, _ = made.LoadOrStore(string(raw), sync.OnceValue(func() T { return prepare(raw) }))
	}
	return get.(func() T)()
}

// Get is Compile.
func (c *Cache) Get(raw json.RawMessage) *Schema { return cached(&c.compiled, raw, Compile) }

// Listing is dialect.Portable.
func (c *Cache) Listing(raw json.RawMessage) *dialect.Listing {
	return cached(&c.listings, raw, dialect.Portable)
}

// Output is dialect.PortableOutput, with room for a notice.
func (c *Cache) Output(raw json.RawMessage) json.RawMessage {
	return cached(&c.outputs, raw, func(raw json.RawMessage) json.RawMessage { return dialect.AllowNotice(dialect.PortableOutput(raw)) })
}
