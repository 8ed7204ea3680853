//go:build linux && (amd64 || arm64)

package intercept

import (
	"encoding/binary"
	"math"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Thread is a thread's id. While it waits for an answer, its memory and its files are as it left them.
type Thread int

// File returns the path of one of its files in /proc.
func (t Thread) File(name string) string { return "/proc/" + strconv.Itoa(int(t)) + "/" + name }

// Descriptor returns the path of the link to one of its open files, or to its working folder for AT_FDCWD.
func (t Thread) Descriptor(argument uint64) string {
	if int32(argument) == unix.AT_FDCWD {
		return t.File("cwd")
	}
	return t.File("fd/" + strconv.Itoa(int(int32(argument))))
}

// Memory returns up to n bytes. It returns fewer at the end of a mapping, or if the thread has gone.
func (t Thread) Memory(address uint64, n int) []byte {
	mem, err := os.Open(t.File("mem"))
	if err != nil {
		return nil
	}
	defer func() { _ = mem.Close() }()
	data := make([]byte, n)
	read, _ := mem.ReadAt(data, int64(min(address, math.MaxInt64)))
	return data[:read]
}

// Text returns a C string of its memory.
func (t Thread) Text(address uint64) string {
	return unix.ByteSliceToString(t.Memory(address, unix.PathMax))
}

// Word returns eight bytes of its memory, or 0.
func (t Thread) Word(address uint64) uint64 {
	data := t.Memory(address, 8)
	if len(data) < 8 {
		return 0
	}
	return binary.NativeEndian.Uint64(data)
}

// Number returns a field of one of its files that has a name and a value on each line, such as "status". It returns
// 0 if there is none.
func (t Thread) Number(file, field string) int {
	text, _ := os.ReadFile(t.File(file))
	_, rest, _ := strings.Cut(string(text), "\n"+field+":\t")
	value, _, _ := strings.Cut(rest, "\n")
	n, _ := strconv.Atoi(value)
	return n
}
