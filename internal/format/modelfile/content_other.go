//go:build !unix

package modelfile

var contentOf = copyOf
