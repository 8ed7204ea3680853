package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
)

// MissingProgramError says that a command's program cannot be run.
type MissingProgramError struct {
	Program string
	Why     string
}

func (e *MissingProgramError) Error() string { return fmt.Sprintf("%q %s", e.Program, e.Why) }

// Resolve fills a command in and finds its program. For a script, that is the
// program which it starts with, so that a missing one blocks the case and is
// not taken for the target's output.
func Resolve(c cases.Command, values cases.Values, env Env, cwd string, dirs ...string) (ptydriver.Command, error) {
	cmd := ptydriver.Command{Env: env, Dir: cwd}
	var err error
	cmd.Args, err = c.Args(values, func(program string) (string, error) {
		path, err := LookPath(program, env, cwd, dirs...)
		cmd.Path = path
		if !strings.Contains(program, "/") {
			return "", err // it keeps its short name
		}
		return path, err
	})
	if err != nil {
		return cmd, err
	}
	if filepath.IsAbs(cmd.Args[0]) {
		cmd.Path = cmd.Args[0]
	}
	return cmd, nil
}

// LookPath finds a bare name on env's PATH, and a relative path in one of dirs.
func LookPath(program string, env Env, cwd string, dirs ...string) (string, error) {
	why := "is not beside the case file or in the working folder"
	switch {
	case filepath.IsAbs(program):
		dirs = []string{"/"}
		why = "does not exist"
	case !strings.Contains(program, "/"):
		dirs = filepath.SplitList(env.Get("PATH"))
		why = "is not on PATH"
	}
	for _, dir := range dirs {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(cwd, dir)
		}
		path := filepath.Join(dir, program)
		info, err := os.Stat(path)
		if err != nil || info.IsDir() {
			continue
		}
		if info.Mode()&0o111 != 0 {
			return path, nil
		}
		why = "is not executable"
	}
	if why == "is not on PATH" && strings.Contains(program, " ") {
		why += "; in a list each argument is an item of its own"
	}
	return "", &MissingProgramError{Program: program, Why: why}
}
