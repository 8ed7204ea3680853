// Command release builds assay's archives and their checksums. Run it from the repository's root:
//
//	go run ./cmd/internal/release v1.2.3
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

func main() {
	out := flag.String("out", "dist", "the `folder` to write to")
	platforms := flag.String("platforms", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64", "what to build for")
	if flag.Parse(); flag.NArg() != 1 || !regexp.MustCompile(`^v\d+\.\d+\.\d+(-[\w.]+)?$`).MatchString(flag.Arg(0)) {
		fmt.Fprintln(os.Stderr, "usage: go run ./cmd/internal/release [-out FOLDER] [-platforms OS/ARCH,…] vX.Y.Z")
		os.Exit(2)
	}
	if err := release(flag.Arg(0), *out, strings.Split(*platforms, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(version, out string, platforms []string) error {
	files, err := extras()
	if err = errors.Join(err, os.MkdirAll(out, 0o755)); err != nil {
		return err
	}
	var sums []byte
	for _, platform := range platforms {
		system, arch, _ := strings.Cut(platform, "/")
		name := fmt.Sprintf("assay-%s-%s-%s", version, system, arch)
		if files["assay"], err = build(version, system, arch, out); err != nil {
			return err
		}
		archive, err := pack(name, files)
		if err = errors.Join(err, os.WriteFile(filepath.Join(out, name+".tar.gz"), archive, 0o644)); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s.tar.gz\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(out, name+".tar.gz"))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}

func goCommand(env []string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(context.Background(), "go", args...)
	cmd.Env, cmd.Stderr = slices.Concat(os.Environ(), []string{"CGO_ENABLED=0"}, env), os.Stderr
	return cmd.Output()
}

func build(version, system, arch, out string) ([]byte, error) {
	const versionVariable = "github.com/assay/assay/cmd/internal/cli.released"
	binary := filepath.Join(out, "assay")
	if _, err := goCommand([]string{"GOOS=" + system, "GOARCH=" + arch}, "build", "-trimpath", "-ldflags=-s -w -X "+versionVariable+"="+version, "-o", binary, "./cmd/assay"); err != nil {
		return nil, fmt.Errorf("building for %s/%s: %w", system, arch, err)
	}
	data, err := os.ReadFile(binary)
	return data, errors.Join(err, os.Remove(binary))
}

// extras are what every archive has besides the binary.
func extras() (files map[string][]byte, err error) {
	files = map[string][]byte{}
	for name, args := range map[string]string{"assay.1": "man", "completions/assay.bash": "completion bash", "completions/_assay": "completion zsh", "completions/assay.fish": "completion fish"} {
		if files[name], err = goCommand(nil, append([]string{"run", "./cmd/assay"}, strings.Fields(args)...)...); err != nil {
			return nil, err
		}
	}
	if files["README.md"], err = os.ReadFile("README.md"); err != nil {
		return nil, err
	}
	return files, filepath.WalkDir("docs", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path], err = os.ReadFile(path)
		}
		return err
	})
}

// pack gives the same bytes for the same files.
func pack(folder string, files map[string][]byte) ([]byte, error) {
	var b bytes.Buffer
	zipped := gzip.NewWriter(&b)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &tar.Header{Name: folder + "/" + name, Mode: 0o644, Size: int64(len(files[name])), ModTime: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
		if name == "assay" {
			header.Mode = 0o755
		}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(files[name]); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), zipped.Close())
	return b.Bytes(), err
}
