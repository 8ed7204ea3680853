package ptydriver

// macOS does not tell input that was read from input that was discarded.

func markUnread(int) int64 { return 0 }

func hasStamp(int, int64) bool { return false }

func hasEndOfFile(int) bool { return false }
