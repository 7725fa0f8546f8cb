// Package compat has no code. Its tests hold the project to what it has
// released, as listed in the folder api.
package compat
