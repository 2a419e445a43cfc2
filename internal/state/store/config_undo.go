package store

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mcprun/mcprun/internal/state/journal"
	"github.com/mcprun/mcprun/manifest"
)

const day = 24 * time.Hour

var defaultUndo = UndoConfig{Size: 1 << 30, Keep: Age(30 * day)}

// UndoConfig bounds the journal.
type UndoConfig struct {
	Size undoSize `toml:"size"`
	Keep Age      `toml:"keep"`
}

// Limits returns c as the journal takes it.
func (c UndoConfig) Limits() journal.Limits {
	return journal.Limits{Size: int64(c.Size), Keep: time.Duration(c.Keep)}
}

// An undoSize is a size, or 0 for no journal.
type undoSize manifest.Size

// minUndoSize holds a few entries. Less is most likely a number that lacks its unit.
const minUndoSize = 16 << 10

func (s *undoSize) UnmarshalText(text []byte) error {
	var size manifest.Size
	if number := strings.TrimRight(strings.ToLower(string(text)), " bikmg"); strings.TrimSpace(number) == "0" {
		*s = 0
		return nil
	} else if err := size.UnmarshalText(text); err != nil {
		return err
	} else if size < minUndoSize {
		return fmt.Errorf(`%s is too small to keep anything: write a unit, as in "1GiB", or 0 to keep nothing`, size)
	}
	*s = undoSize(size)
	return nil
}

// An Age is a duration that may also be in days or weeks, such as "30d".
type Age time.Duration

// UnmarshalText takes any letter case, and a unit spelled out.
func (a *Age) UnmarshalText(text []byte) error {
	const longest = 100 * 365 * day
	typed := strings.ToLower(strings.TrimSpace(string(text)))
	word := strings.TrimLeft(typed, "0123456789.")
	count, err := strconv.ParseFloat(strings.TrimSuffix(typed, word), 64)
	unit := map[string]time.Duration{"d": day, "day": day, "w": 7 * day, "week": 7 * day}[strings.TrimSuffix(strings.TrimSpace(word), "s")]
	var short manifest.Duration
	if unit != 0 && err == nil && count*float64(unit) >= 1 {
		*a = Age(min(count*float64(unit), float64(longest)))
	} else if short.UnmarshalText(text) == nil {
		*a = Age(min(time.Duration(short), longest))
	} else {
		return fmt.Errorf(`%.40q is not a length of time: write a positive number and a unit, as in "10m", "2h" or "30d"`, text)
	}
	return nil
}
