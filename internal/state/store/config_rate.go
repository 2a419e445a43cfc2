package store

// RateOf returns a plugin's calls a minute, where 0 is no limit. own is its
// record's Rate. byProject is set if the project allows fewer than the user would.
func (c *Config) RateOf(plugin string, own *int) (rate int, byProject bool) {
	p := c.Plugins[plugin]
	switch {
	case own != nil && p.Rate != nil:
		rate = Stricter(*own, *p.Rate)
	case own != nil:
		rate = *own
	case p.Rate != nil:
		rate = *p.Rate
	default:
		rate = c.Rate
	}
	capped := Stricter(rate, Stricter(c.ProjectRate, p.ProjectRate))
	return capped, capped != rate
}

// Stricter returns the lower of two limits, where 0 is no limit.
func Stricter(a, b int) int {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}
