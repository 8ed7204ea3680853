// Package ptydriver drives one program on one pseudo-terminal, and waits for
// it by asking the operating system what it is doing.
//
// A [Device] is the terminal with the program on it. A [Session] types into a
// device and judges a [Condition] on it by these rules:
//
//  1. Input waits, for a bounded time, until the program is idle. Keys that
//     raise a signal wait only for earlier input to take effect.
//  2. A condition that becomes true after the last input holds at once.
//  3. An absence, an exact count, and what was true before the last input are
//     judged at rest: when no timer is due within the horizon, and no work is
//     under way.
//  4. The terminal's echo of our own typing satisfies nothing.
//  5. Nothing is judged inside a synchronized update.
//  6. When the program exits, what it wrote is drawn and judged. Whether that
//     exit spoils the evidence is for the caller to say; see
//     [Session.UnexpectedExit] and [Evidence].
//
// When a rule cannot be met the error is a [*Miss], which says whether the
// program was shown to be wrong or merely not shown to be right.
package ptydriver
