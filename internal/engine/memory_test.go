package engine

import (
	"testing"

	"github.com/mcprun/mcprun/internal/engine/sandbox"
	"github.com/mcprun/mcprun/manifest"
)

type unshared struct{}

func (unshared) Take(uint64) *sandbox.LimitError { return nil }
func (unshared) Return(uint64)                   {}

func TestMemoryWithoutAMappingGrowsToTheSameLimit(t *testing.T) {
	m := &memories{box: &sandbox.Sandbox{Limits: manifest.DefaultLimits(), Memory: unshared{}}}
	defer m.release()
	l := &linearMemory{owner: m}
	l.Reallocate(0)
	l.Reallocate(1 << 16)[9] = 7
	if grown := l.Reallocate(1 << 20); len(grown) != 1<<20 || grown[9] != 7 {
		t.Errorf("growing lost the contents")
	}
	if l.Reallocate(257<<20) != nil || m.refused == nil {
		t.Errorf("it grew past the limit")
	}
}
