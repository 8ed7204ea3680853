package ptydriver

import (
	"time"

	"golang.org/x/sys/unix"
)

const (
	getTermios   = unix.TCGETS
	setTermios   = unix.TCSETS
	disabledChar = 0
	maxLine      = 4095
)

// nap sleeps for less than the millisecond to which Go rounds its timers.
func nap(d time.Duration) {
	ts := unix.NsecToTimespec(int64(d))
	_ = unix.Nanosleep(&ts, nil) // waking early does no harm
}
