//go:build linux && (amd64 || arm64)

package confine

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/runner/internal/intercept"
)

// reaches is for a call that is given an address and its length.
func reaches(addressArg, lengthArg int) check {
	return func(s *Supervisor, c intercept.Call) string {
		return s.reaching(c.Thread, c.Args[addressArg], uint32(c.Args[lengthArg]))
	}
}

func (s *Supervisor) sendsMessage(c intercept.Call) string { return s.sending(c.Thread, c.Args[1]) }

func (s *Supervisor) sendsMessages(c intercept.Call) string {
	const size, most = unix.SizeofMsghdr + 8, 1024 // of struct mmsghdr, and of how many the kernel takes
	for i := range uint64(min(uint32(c.Args[2]), most)) {
		if what := s.sending(c.Thread, c.Args[1]+i*size); what != "" {
			return what
		}
	}
	return ""
}

// sending looks at a struct msghdr, which begins with an address and its length.
func (s *Supervisor) sending(t intercept.Thread, header uint64) string {
	const addressSize, lengthSize = 8, 4
	data := t.Memory(header, addressSize+lengthSize)
	if len(data) < addressSize+lengthSize {
		return "reach " + unreadable
	}
	return s.reaching(t, binary.NativeEndian.Uint64(data), binary.NativeEndian.Uint32(data[addressSize:]))
}

func (s *Supervisor) reaching(t intercept.Thread, address uint64, length uint32) string {
	const familySize = 2
	if address == 0 || length < familySize {
		return ""
	}
	data := t.Memory(address, int(min(length, unix.SizeofSockaddrAny)))
	if len(data) < familySize {
		return "reach " + unreadable
	}
	whole := make([]byte, unix.SizeofSockaddrAny)
	copy(whole, data)
	port := binary.BigEndian.Uint16(whole[2:])
	switch family := binary.NativeEndian.Uint16(whole); family {
	case unix.AF_NETLINK:
		return ""
	case unix.AF_UNIX:
		return s.reachingByName(t, whole[familySize:])
	case unix.AF_UNSPEC, unix.AF_INET: // with no address, the first undoes a connection; with one, UDP sends there
		if family == unix.AF_UNSPEC && port == 0 {
			return ""
		}
		return s.reachingHost(netip.AddrPortFrom(netip.AddrFrom4([4]byte(whole[4:8])), port))
	case unix.AF_INET6:
		return s.reachingHost(netip.AddrPortFrom(netip.AddrFrom16([16]byte(whole[8:24])).Unmap(), port))
	default:
		return fmt.Sprint("reach an address of the family ", family)
	}
}

func (s *Supervisor) reachingHost(to netip.AddrPort) string {
	here := to.Addr().IsLoopback() || to.Addr().IsUnspecified()
	if here && slices.Contains(s.plan.Ports, int(to.Port())) {
		return ""
	}
	return "reach " + to.String()
}

func (s *Supervisor) reachingByName(t intercept.Thread, name []byte) string {
	if name[0] == 0 {
		return "reach @" + unix.ByteSliceToString(name[1:])
	}
	place, _ := locate(seenFrom(t, t.File("cwd"), unix.ByteSliceToString(name)), true)
	return s.outside("reach", place)
}
