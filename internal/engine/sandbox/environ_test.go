//go:build unix

package sandbox

import (
	"os"
	"testing"
)

func TestTheSystemsZoneIsReadFromItsLink(t *testing.T) {
	link := t.TempDir() + "/localtime"
	if zone, ok := zoneLinkedAt(link); ok {
		t.Errorf("with no link, the zone is %q", zone)
	}
	if err := os.Symlink("/var/db/timezone/zoneinfo/Asia/Tokyo", link); err != nil {
		t.Fatal(err)
	}
	if zone, ok := zoneLinkedAt(link); !ok || zone != "Asia/Tokyo" {
		t.Errorf("got %q, %v", zone, ok)
	}
	t.Setenv("TZ", "Europe/Lisbon")
	if zone, _ := hostVariable("TZ"); zone != "Europe/Lisbon" {
		t.Errorf("with TZ set, got %q", zone)
	}
}
