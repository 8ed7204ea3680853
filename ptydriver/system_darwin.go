package ptydriver

import (
	"time"

	"golang.org/x/sys/unix"
)

const (
	getTermios   = unix.TIOCGETA
	setTermios   = unix.TIOCSETA
	disabledChar = 0xff
	maxLine      = 1023
)

func nap(d time.Duration) { time.Sleep(d) }
