//go:build unix

package databases

import (
	"errors"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

func (s *Server) dropRoot() {
	if os.Geteuid() != 0 {
		return
	}
	account, err := user.Lookup("nobody")
	s.check(err)
	uid, _ := strconv.Atoi(account.Uid)
	gid, _ := strconv.Atoi(account.Gid)
	s.account = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
	s.check(errors.Join(os.Chown(s.Dir, uid, gid), os.Chown(s.Path("server.key"), uid, gid)))
}
