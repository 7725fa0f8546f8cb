//go:build !unix

package modelfile

import "os"

func contentOf(f *os.File, size int) (content []byte, release func(), err error) {
	content, err = copyOf(f, size)
	return content, func() {}, err
}
