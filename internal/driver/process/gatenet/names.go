package gatenet

import (
	"net"
	"net/netip"
	"strings"
	"sync"

	"golang.org/x/net/dns/dnsmessage"
)

// maxNames is as many as the stand-in addresses can tell apart.
const maxNames = 1 << 16

// names gives each name an address of its own, by which its connections are known.
// No query leaves the jail, so none can carry data out. The addresses lie in a public
// block that serves nothing, since programs that fetch pages refuse private ones.
type names struct {
	mu      sync.Mutex
	list    []string
	indexOf map[string]int
}

const blockA, blockB = 11, 77

func (n *names) addressOf(name string) (_ [4]byte, ok bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	i, known := n.indexOf[name]
	if !known {
		if i = len(n.list); i == maxNames {
			return [4]byte{}, false
		} else if n.indexOf == nil {
			n.indexOf = map[string]int{}
		}
		n.list, n.indexOf[name] = append(n.list, name), i
	}
	return [4]byte{blockA, blockB, byte(i >> 8), byte(i)}, true
}

// at returns the name that an address stands for, or the address itself.
func (n *names) at(address netip.Addr) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	if b := address.AsSlice(); address.Is4() && b[0] == blockA && b[1] == blockB && int(b[2])<<8|int(b[3]) < len(n.list) {
		return n.list[int(b[2])<<8|int(b[3])]
	}
	return address.String()
}

func (n *names) serve(socket net.PacketConn) {
	for query := make([]byte, 1500); ; {
		size, from, err := socket.ReadFrom(query)
		if err != nil {
			return
		}
		if answer := n.answer(query[:size]); answer != nil {
			_, _ = socket.WriteTo(answer, from) // it asks again
		}
	}
}

// answer has an IPv4 address for any name, and no other kind of record.
func (n *names) answer(query []byte) []byte {
	var parser dnsmessage.Parser
	header, errHeader := parser.Start(query)
	question, err := parser.Question()
	if errHeader != nil || err != nil {
		return nil
	}
	reply := dnsmessage.Message{
		Header:    dnsmessage.Header{ID: header.ID, Response: true, Authoritative: true, RecursionDesired: header.RecursionDesired, RecursionAvailable: true},
		Questions: []dnsmessage.Question{question},
	}
	if question.Type == dnsmessage.TypeA {
		if address, ok := n.addressOf(strings.ToLower(strings.TrimSuffix(question.Name.String(), "."))); ok {
			const hour = 3600
			about := dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET, TTL: hour}
			reply.Answers = []dnsmessage.Resource{{Header: about, Body: &dnsmessage.AResource{A: address}}}
		}
	}
	data, _ := reply.Pack()
	return data
}
