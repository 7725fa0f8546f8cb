// Opexplorer explores and verifies neural-network operators in a terminal.
package main

import (
	"context"
	"os"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cli"
)

func main() {
	limit.CollectInTime()
	os.Exit(cli.Main(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
