package asciicast_test

import (
	"testing"

	"github.com/assay/assay/internal/asciicast"
	"github.com/assay/assay/ptydriver/screen"
)

func FuzzParse(f *testing.F) {
	f.Add([]byte("{\"version\":2,\"width\":9,\"height\":3}\n[0.1,\"o\",\"hi\"]\n[0.2,\"r\",\"5x2\"]\n"))
	f.Add([]byte("{\"version\":3,\"term\":{\"cols\":9,\"rows\":3}}\n# note\n[0.1,\"i\",\"a\"]\n[0.2,"))
	f.Add([]byte("{\n\"version\":1,\"width\":9,\"height\":3,\n\"stdout\":[[0.1,\"hi\"]]}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		cast, err := asciicast.Parse(data)
		if err != nil {
			return
		}
		emulator, err := screen.New(screen.CVT, cast.Size)
		if err != nil {
			t.Fatalf("a size was taken that no screen has: %v", err)
		}
		defer emulator.Close()
		for _, e := range cast.Events {
			e.Apply(emulator)
		}
	})
}
