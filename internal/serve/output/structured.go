package output

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcprun/mcprun/internal/base/dialect"
)

// Fits reports whether structured content passes a tool's output schema as it is listed.
type Fits func(map[string]any) bool

// maxTried bounds the members that are checked one by one.
const maxTried = 100

// WithNotice returns structured content that fits: a notice, and those members
// of object that can stand beside it. It returns the others too.
func WithNotice(object map[string]any, notice string, fits Fits) (kept, others map[string]any) {
	kept, others = map[string]any{}, map[string]any{}
	maps.Copy(kept, object)
	if kept[dialect.Notice] = notice; fits(kept) {
		return kept, others
	}
	for i, name := range slices.Sorted(maps.Keys(object)) {
		if name != dialect.Notice && (i >= maxTried || !fits(map[string]any{name: object[name], dialect.Notice: notice})) {
			others[name] = object[name]
			delete(kept, name)
		}
	}
	return kept, others
}

// shorten returns the start of an object that is over its budget.
func shorten(object map[string]any, room int, notice string, fits Fits) map[string]any {
	notice = "This is only a part. " + notice
	part, _ := trim(object, room-chars(notice)-blockCost, maxTrimDepth).(map[string]any)
	if earlier, ok := part[dialect.Notice].(string); ok {
		notice = earlier + "\n" + notice
	}
	kept, _ := WithNotice(part, notice, fits)
	return kept
}

const (
	// maxTrimDepth is deeper than results keep their bulk, and bounds the measuring.
	maxTrimDepth = 16
	// maxTrimmed is how many large members of an object get a share of the room.
	maxTrimmed = 4
)

// trim returns the start of a value that takes more than room, or nil: of a
// string its first characters, of an array its first items, whole, and of an
// object its small members and the start of its large ones.
func trim(value any, room, depth int) any {
	if room < 2 || depth == 0 {
		return nil
	}
	switch v := value.(type) {
	case string:
		part, _ := CutChars(v, room)
		for part != "" && chars(part) > room { // Escapes take more than one.
			part, _ = CutChars(part, utf8.RuneCountInString(part)*room/chars(part)-1)
		}
		return part
	case []any:
		for i, item := range v {
			if room -= 1 + sizeUpTo(item, room); room < 1 {
				return v[:i]
			}
		}
	case map[string]any:
		kept, members := map[string]any{}, bySize(v, room)
		for i, m := range members {
			member, share, key := v[m.name], (room-2)/min(len(members)-i, maxTrimmed), chars(m.name)+2
			if m.size > share {
				if member = trim(member, share-key, depth-1); member == nil {
					continue
				}
			}
			kept[m.name], room = member, room-key-sizeUpTo(member, room)
		}
		return kept
	}
	return nil
}

type member struct {
	name string
	size int
}

func bySize(object map[string]any, limit int) (members []member) {
	for name, value := range object {
		members = append(members, member{name, chars(name) + 2 + sizeUpTo(value, limit)})
	}
	slices.SortFunc(members, func(a, b member) int { return cmp.Or(a.size-b.size, strings.Compare(a.name, b.name)) })
	return members
}

func exceeds(value any, budget int) bool { return sizeUpTo(value, budget) > budget }

// sizeUpTo counts the characters of a value's JSON, and stops once past limit.
func sizeUpTo(value any, limit int) int {
	size := 1
	switch v := value.(type) {
	case string:
		part, _ := CutChars(v, limit)
		return chars(part)
	case []any:
		for i := 0; i < len(v) && size <= limit; i++ {
			size += 1 + sizeUpTo(v[i], limit-size)
		}
	case map[string]any:
		for name, member := range v {
			if size > limit {
				break
			}
			size += 2 + chars(name) + sizeUpTo(member, limit-size)
		}
	default:
		return chars(v)
	}
	return max(size, 2)
}
