package gatenet

import (
	"net/netip"
	"strings"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
)

func FuzzAnAnswerLeadsBackToItsName(f *testing.F) {
	query, _ := (&dnsmessage.Message{Questions: []dnsmessage.Question{{Name: dnsmessage.MustNewName("API.example."), Type: dnsmessage.TypeA}}}).Pack()
	f.Add(query)
	f.Fuzz(func(t *testing.T, query []byte) {
		var n names
		var reply dnsmessage.Message
		n.addressOf("another.example")
		if reply.Unpack(n.answer(query)) != nil || reply.Questions[0].Type != dnsmessage.TypeA {
			return
		}
		name := n.at(netip.AddrFrom4(reply.Answers[0].Body.(*dnsmessage.AResource).A))
		if asked := reply.Questions[0].Name.String(); name != strings.ToLower(strings.TrimSuffix(asked, ".")) {
			t.Errorf("%q leads back to %q", asked, name)
		}
	})
}
