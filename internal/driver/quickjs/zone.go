package quickjs

import (
	"cmp"
	"strings"
	"time"
)

// zone is UTC unless the script was given a TZ that names a zone.
func (l *jsLaunch) zone() *time.Location {
	if l.location == nil {
		l.location = namedZone(l.Env["TZ"])
	}
	return l.location
}

// namedZone returns the zone of that name, or else UTC.
func namedZone(name string) *time.Location {
	zone, _ := loadZone(name)
	return cmp.Or(zone, time.UTC)
}

func loadZone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	// "Local" and "localtime" would tell where the user is.
	if err != nil || strings.Contains(strings.ToLower(name), "local") {
		return nil, &jsError{"EINVAL", "there is no such time zone"}
	}
	return zone, nil
}

// zoneAt returns a named zone's offset and abbreviation at a Unix time.
func zoneAt(name string, seconds int64) (any, error) {
	zone, err := loadZone(name)
	if err != nil {
		return nil, err
	}
	abbreviation, offset := time.Unix(seconds, 0).In(zone).Zone()
	return asText(object{"offset": offset, "abbreviation": abbreviation}), nil
}
