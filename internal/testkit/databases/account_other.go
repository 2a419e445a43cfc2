//go:build !unix

package databases

func (s *Server) dropRoot() { s.t.Skipf("database servers are started only on Unix") }
