// Package lessons holds the lessons of `opexplorer learn`. Copy one to start your own.
package lessons

import "embed"

// Files are named NUMBER-NAME.txt, and sort in the order of the course.
//
//go:embed *.txt
var Files embed.FS
