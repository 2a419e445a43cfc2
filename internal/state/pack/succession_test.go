package pack

import (
	"bytes"
	"testing"
)

func chain(t testing.TB, length int) (s Succession, keys []*SecretKey) {
	for i := range length {
		key, err := GenerateKey()
		if err != nil {
			t.Fatal(err)
		}
		if keys = append(keys, key); i > 0 {
			s = s.HandOver(keys[i-1], key.Public())
		}
	}
	return s, keys
}

func TestNobodyCanClaimToReplaceAKey(t *testing.T) {
	s, keys := chain(t, 3)
	last := keys[2].Public()
	if _, err := ParseSuccession(append([]byte("\ufeff"), bytes.ReplaceAll(s.Encode(), []byte("\n"), []byte("\r\n"))...), last); err != nil {
		t.Fatal(err)
	}
	forged := Succession{}.HandOver(keys[2], last)
	forged.Steps[0].Old = keys[0].Public()
	for name, bad := range map[string]Succession{
		"signed by the new key": forged, "cut short": {1, s.Steps[:1]}, "out of order": {1, []Handover{s.Steps[1], s.Steps[0]}}, "empty": {1, nil}, "newer": {2, s.Steps},
	} {
		if _, err := ParseSuccession(bad.Encode(), last); err == nil {
			t.Errorf("a statement that is %s was accepted", name)
		}
	}
}

func FuzzParseSuccession(f *testing.F) {
	s, keys := chain(f, 2)
	f.Add(s.Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := ParseSuccession(data, keys[1].Public()); err == nil && got.Steps[len(got.Steps)-1].Old != keys[0].Public() {
			t.Errorf("accepted %s", data)
		}
	})
}
