package credential

import (
	"slices"
	"strings"

	"github.com/mcprun/mcprun/internal/base/lazy"
)

var (
	// tokenLike matches a scheme and its value, or a long word with a digit in it.
	tokenLike = lazy.Regexp(`(?i)^(bearer|basic|token) \S|[\w+/=.-]{15}\d|\d[\w+/=.-]{15}`)
	// identifying matches the names of headers whose long values are no secret.
	identifying = lazy.Regexp(`(?i)(tenant|project|org|organization|workspace|team|account|version|agent|accept|type|tools|toolsets)(-?id)?$`)
)

// InHeader guesses whether a header's value is a credential.
func InHeader(name, value string) bool {
	if slices.Contains([]string{"", "true", "false"}, strings.ToLower(value)) {
		return false
	}
	return Named(name) || InURL(value) || InText(value) || tokenLike().MatchString(value) && !identifying().MatchString(name)
}
