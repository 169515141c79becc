package main

// Where cgo is enabled, this import alone links libc, as in most Go programs that are linked dynamically.
import _ "os/user"

func work(seed uint64, steps int) uint64 {
	return mix(seed, steps)
}
