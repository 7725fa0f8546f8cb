// Opexplorer explores and verifies neural-network operators in a terminal.
package main

import (
	"context"
	"os"

	"github.com/opexplorer/opexplorer/internal/cli"
	"github.com/opexplorer/opexplorer/internal/limit"
)

func main() {
	limit.CollectInTime()
	os.Exit(cli.Main(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
