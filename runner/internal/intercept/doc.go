// Package intercept hands chosen system calls of a command to assay, which lets each go on, holds it or refuses it.
//
// The command starts as this binary, run again. That wrapper installs a seccomp filter, passes the filter's listener
// to a [Server], and becomes the command. The filter passes to all threads and children. It takes Linux 5.19.
package intercept
