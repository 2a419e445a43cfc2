package jsbuild

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strconv"
)

// ServicePorts has the usual ports of services that do not speak HTTP, by the scheme of their addresses.
var ServicePorts = map[string]int{
	"amqp": 5672, "amqps": 5671, "bolt": 7687, "imaps": 993, "ldaps": 636, "mariadb": 3306, "mongodb": 27017, "mqtt": 1883, "mysql": 3306,
	"mssql": 1433, "nats": 4222, "neo4j": 7687, "postgres": 5432, "postgresql": 5432, "redis": 6379, "rediss": 6379,
}

// servicePort returns the one of those that a package which can dial has as a default, or 0.
func (b *surveyor) servicePort() int {
	packages := map[string]bool{}
	for _, u := range b.importers("net", "tls") {
		packages[b.dependencyOf(u.path)] = true
	}
	ports := slices.Compact(slices.Sorted(maps.Values(ServicePorts)))
	for _, u := range b.units {
		if !packages[b.dependencyOf(u.path)] {
			continue
		}
		for _, usual := range ports {
			if namesPort(u.content, strconv.Itoa(usual)) {
				return usual
			}
		}
	}
	return 0
}

// namesPort reports whether code gives a number as a port, as in `port: 5432` or `options.port || "3306"`.
func namesPort(code []byte, number string) bool {
	const lead = 24
	var pattern *regexp.Regexp
	for at := 0; ; at += len(number) {
		next := bytes.Index(code[at:], []byte(number))
		if next < 0 {
			return false
		} else if at += next; pattern == nil {
			pattern = regexp.MustCompile(`(port|Port|PORT)\W{0,3} ?(:|=|\|\||\?\?) ?["']?` + number + `\b`)
		}
		if pattern.Match(code[max(at-lead, 0):min(at+len(number)+1, len(code))]) {
			return true
		}
	}
}
