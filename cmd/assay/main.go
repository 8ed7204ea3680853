// Command assay verifies terminal programs the way a person uses them.
package main

import (
	"os"

	"github.com/assay/assay/cmd/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
