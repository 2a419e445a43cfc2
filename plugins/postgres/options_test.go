package main

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func checkNotLowered(t *testing.T, mode uint8, parameters string) {
	before := int(mode) % len(sslModes)
	if o, err := parseOptions(sslModes[before], parameters); err == nil && slices.Index(sslModes, o.sslmode) < before {
		t.Errorf("%q lowered %s to %q", parameters, sslModes[before], o.sslmode)
	}
}

func TestNoOptionLowersSSLMode(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	names := strings.Fields("ssl SSLMode requiressl sslaccept sslrootcert sslnegotiation schema %")
	values := append(strings.Fields("true false 0 no-verify strict accept_invalid_certs system direct %00"), sslModes...)
	for range 2000 {
		var pairs []string
		for range r.IntN(4) {
			pairs = append(pairs, names[r.IntN(len(names))]+"="+values[r.IntN(len(values))])
		}
		checkNotLowered(t, uint8(r.IntN(6)), strings.Join(pairs, "&"))
	}
}

func FuzzOptions(f *testing.F) {
	f.Add(uint8(5), "ssl=disable&schema=a%20b")
	f.Fuzz(checkNotLowered)
}
