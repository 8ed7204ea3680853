// Greeter is a program for the example cases to build.
package main

import (
	"bufio"
	"fmt"
	"os"
)

func main() {
	fmt.Print("Name? ")
	input := bufio.NewScanner(os.Stdin)
	if !input.Scan() || input.Text() == "" {
		fmt.Fprintln(os.Stderr, "a name is needed")
		os.Exit(2)
	}
	fmt.Printf("Hello, %s!\n", input.Text())
}
