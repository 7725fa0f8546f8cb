module github.com/opexplorer/opexplorer/internal/kernel/gen

go 1.26.0

require (
	github.com/mmcloughlin/avo v0.6.0
	github.com/opexplorer/opexplorer v0.0.0
	golang.org/x/arch v0.33.0
)

require (
	golang.org/x/mod v0.39.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/tools v0.49.0 // indirect
)

replace github.com/opexplorer/opexplorer => ../../..
