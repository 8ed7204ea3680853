// Package ptydriver drives one program on one pseudo-terminal, and waits for
// it by asking the operating system what it is doing.
//
// A [Device] is the terminal with the program on it. A [Session] types into a
// device and judges a [Condition] on it by these rules:
//
//  1. Input waits, for a bounded time, until the program is idle. Keys that
//     raise a signal do not wait.
//  2. A condition that becomes true after the last input holds at once.
//  3. A condition that was true before the last input, or that asserts only
//     absence, is judged once the program has settled.
//  4. The terminal's echo of our own typing satisfies nothing.
//  5. Nothing is judged inside a synchronized update.
//  6. When the program exits, what it wrote is drawn and judged.
//
// When a rule cannot be met the error is a [*Miss], which says whether the
// program was shown to be wrong or merely not shown to be right.
package ptydriver
