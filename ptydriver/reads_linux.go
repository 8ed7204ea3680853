package ptydriver

import (
	"fmt"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Linux sets a terminal's time of access when a read returns data, unless that time is within eight seconds. So
// setting it back shows whether input that has left the queue was read or was discarded.

// stampsAllReads says that a read through /dev/tty also sets the time of the terminal itself, as from Linux 6.6.
var stampsAllReads = sync.OnceValue(func() bool {
	var name unix.Utsname
	var major, minor int
	_ = unix.Uname(&name) // without a version, the answer is no
	_, _ = fmt.Sscanf(unix.ByteSliceToString(name.Release[:]), "%d.%d", &major, &minor)
	return major > 6 || major == 6 && minor >= 6
})

// markUnread returns a stamp that the terminal keeps until it is next read, or 0 if reads cannot be told.
func markUnread(slave int) int64 {
	stamp := time.Now().Add(-time.Minute).Unix()
	times := []unix.Timespec{unix.NsecToTimespec(stamp * int64(time.Second)), {Nsec: unix.UTIME_OMIT}}
	if !stampsAllReads() || unix.UtimesNanoAt(slave, "", times, unix.AT_EMPTY_PATH) != nil {
		return 0
	}
	return stamp
}

func hasStamp(slave int, stamp int64) bool {
	var st unix.Stat_t
	return stamp != 0 && unix.Fstat(slave, &st) == nil && st.Atim.Nano() == stamp*int64(time.Second)
}

// hasEndOfFile reports whether a terminal with no bytes to read still has a ctrl+d.
func hasEndOfFile(slave int) bool { return readable(slave) }
