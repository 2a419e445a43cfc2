package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a guest cannot read the machine's
)

// now is in the user's zone, or in UTC if TZ names none.
func now() time.Time {
	name := strings.TrimPrefix(os.Getenv("TZ"), ":")
	if _, inDatabase, ok := strings.Cut(name, "/zoneinfo/"); ok {
		name = inDatabase
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		zone = time.UTC
	}
	return time.Now().In(zone)
}

// parsePeriod returns the first and the last second of what a person writes for a time.
// git takes any text for some time, and a date for that day at the present hour.
func parsePeriod(typed string, now time.Time) (first, last int64, err error) {
	text := strings.Join(strings.Fields(strings.ReplaceAll(typed, ",", " ")), " ")
	if seconds, err := strconv.ParseInt(strings.TrimPrefix(text, "@"), 10, 64); err == nil && (len(text) > 8 || text[0] == '@') {
		return seconds, seconds, nil
	} else if t, ok := parseRelative(strings.ToLower(text), now); ok {
		return t.Unix(), t.Unix(), nil
	} else if strings.EqualFold(text, "today") {
		text = now.Format(time.DateOnly)
	}
	for _, day := range []string{"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2.1.2006", "Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006", "Mon 2 Jan 2006"} {
		if t, err := time.ParseInLocation(day, text, now.Location()); err == nil {
			return t.Unix(), t.AddDate(0, 0, 1).Unix() - 1, nil
		}
		for _, clock := range []string{"T15:04:05", "T15:04", " 15:04:05", " 15:04"} {
			for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC", " GMT"} {
				in := now.Location()
				if zone != "" {
					in = time.UTC
				}
				if t, err := time.ParseInLocation(day+clock+zone, text, in); err == nil {
					return t.Unix(), t.Unix(), nil
				}
			}
		}
	}
	if t, err := time.Parse("Mon Jan 2 15:04:05 2006 -0700", text); err == nil { // as git log writes it
		return t.Unix(), t.Unix(), nil
	}
	return 0, 0, fmt.Errorf("%q is not a time that is understood here: use 2024-01-15T14:30:25, 2024-01-15, Jan 15 2024, yesterday or 2 weeks ago", typed)
}

// parseRelative reads "now", "yesterday", "last week" and "1 year 2 months ago".
func parseRelative(text string, t time.Time) (_ time.Time, ok bool) {
	switch text {
	case "now":
		return t, true
	case "yesterday":
		text = "1 day"
	}
	words := strings.Fields(strings.TrimSuffix(strings.ReplaceAll(text, ".", " "), " ago"))
	for ; len(words) > 1; words, ok = words[2:], true {
		n, err := strconv.ParseUint(words[0], 10, 20)
		if words[0] == "a" || words[0] == "an" || words[0] == "one" || words[0] == "last" {
			n, err = 1, nil
		}
		unit := strings.TrimSuffix(words[1], "s")
		length := map[string]int64{"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 7 * 86400}[unit]
		months := map[string]int{"month": 1, "year": 12}[unit]
		if err != nil || length == 0 && months == 0 {
			return t, false
		}
		t = time.Unix(t.AddDate(0, -months*int(n), 0).Unix()-length*int64(n), 0).In(t.Location())
	}
	return t, ok && len(words) == 0
}
