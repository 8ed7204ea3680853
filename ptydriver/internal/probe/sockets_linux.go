package probe

import (
	"encoding/binary"
	"net/netip"
	"time"

	"github.com/vishvananda/netlink/nl"
	"golang.org/x/sys/unix"
)

// The structures and numbers in this file are those of sock_diag(7).
const (
	established = 1
	timeWait    = 6
	listening   = 10
)

// Connections describes this machine's TCP and Unix sockets, by inode. It leaves out what the
// system will not tell.
func (System) Connections() map[uint64]Connection {
	all := map[uint64]Connection{}
	addUnixSockets(all)
	addTCPSockets(all)
	return all
}

// receiveTimeout reads the limit that a process has set on a socket, or 0.
func receiveTimeout(pid, fd int) (time.Duration, error) {
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return 0, err
	}
	defer func() { _ = unix.Close(process) }()
	socket, err := unix.PidfdGetfd(process, fd, 0)
	if err != nil {
		return 0, err
	}
	defer func() { _ = unix.Close(socket) }()
	limit, err := unix.GetsockoptTimeval(socket, unix.SOL_SOCKET, unix.SO_RCVTIMEO)
	if err != nil {
		return 0, err
	}
	return time.Duration(limit.Nano()), nil
}

type rawRequest []byte

func (r rawRequest) Len() int          { return len(r) }
func (r rawRequest) Serialize() []byte { return r }

// dump gives each answer's header, and the value of one of its attributes, to take.
func dump[Request, Header any](request Request, attribute uint16, take func(Header, []byte)) {
	message := nl.NewNetlinkRequest(nl.SOCK_DIAG_BY_FAMILY, unix.NLM_F_DUMP)
	body, _ := binary.Append(nil, binary.NativeEndian, request) // its size is fixed
	message.AddData(rawRequest(body))
	// A socket that goes untold is taken to lead outside the case.
	_ = message.ExecuteIter(unix.NETLINK_SOCK_DIAG, nl.SOCK_DIAG_BY_FAMILY, func(answer []byte) bool {
		var header Header
		size, err := binary.Decode(answer, binary.NativeEndian, &header)
		if err != nil {
			return false
		}
		attributes, _ := nl.ParseRouteAttrAsMap(answer[size:])
		take(header, attributes[attribute].Value)
		return true
	})
}

type unixRequest struct {
	Family uint8
	_      [3]byte
	States uint32
	_      uint32
	Show   uint32
	_      [2]uint32
}

type unixAnswer struct {
	_     [2]byte
	State uint8
	_     byte
	Inode uint32
	_     [2]uint32
}

func addUnixSockets(all map[uint64]Connection) {
	const showPeer, peerAttribute = 4, 2
	request := unixRequest{Family: unix.AF_UNIX, States: 1<<established | 1<<listening, Show: showPeer}
	dump(request, peerAttribute, func(socket unixAnswer, peer []byte) {
		c := Connection{Listening: socket.State == listening}
		if len(peer) >= 4 {
			c.Peer = uint64(binary.NativeEndian.Uint32(peer))
		}
		all[uint64(socket.Inode)] = c
	})
}

type tcpRequest struct {
	Family, Protocol, Extensions uint8
	_                            byte
	States                       uint32
	_                            [48]byte
}

type tcpAnswer struct {
	Family, State         uint8
	_                     [2]byte
	LocalPort, RemotePort [2]byte
	Local, Remote         [16]byte
	_                     [5]uint32
	WriteQueue            uint32
	_                     uint32
	Inode                 uint32
}

func (a *tcpAnswer) end(address [16]byte, port [2]byte) netip.AddrPort {
	ip := netip.AddrFrom16(address).Unmap()
	if a.Family == unix.AF_INET {
		ip = netip.AddrFrom4([4]byte(address[:4]))
	}
	return netip.AddrPortFrom(ip, binary.BigEndian.Uint16(port[:]))
}

func addTCPSockets(all map[uint64]Connection) {
	const infoAttribute = 2
	type route struct{ from, to netip.AddrPort }
	inodes := map[route]uint64{}
	listeners := map[uint16]uint64{}
	take := func(socket tcpAnswer, attribute []byte) {
		inode := uint64(socket.Inode)
		local := socket.end(socket.Local, socket.LocalPort)
		if socket.State == listening {
			listeners[local.Port()] = inode
			all[inode] = Connection{TCP: true, Listening: true}
			return
		}
		inodes[route{local, socket.end(socket.Remote, socket.RemotePort)}] = inode
		var info unix.TCPInfo
		whole := make([]byte, unix.SizeofTCPInfo) // an older kernel tells less
		copy(whole, attribute)
		_, _ = binary.Decode(whole, binary.NativeEndian, &info)
		all[inode] = Connection{
			TCP: true, Sent: info.Bytes_sent + uint64(info.Notsent_bytes), Received: info.Bytes_received,
			SentLast: info.Last_data_sent < info.Last_data_recv, InFlight: socket.WriteQueue > 0,
		}
	}
	for _, family := range []uint8{unix.AF_INET, unix.AF_INET6} {
		const states = 0xfff &^ (1 << timeWait)
		dump(tcpRequest{
			Family: family, Protocol: unix.IPPROTO_TCP, Extensions: 1 << (infoAttribute - 1), States: states,
		},
			infoAttribute, take)
	}
	for r, inode := range inodes {
		peer, here := inodes[route{r.to, r.from}]
		if here && peer == 0 {
			peer = listeners[r.to.Port()]
		}
		c := all[inode]
		c.Peer = peer
		_, c.Accepted = listeners[r.from.Port()]
		all[inode] = c
	}
	delete(all, 0) // the sockets that no process holds
}
