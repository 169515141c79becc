package main

// #include <stdint.h>
// uint64_t work_in_c(uint64_t seed, int steps);
import "C"

func work(seed uint64, steps int) uint64 {
	return uint64(C.work_in_c(C.uint64_t(seed), C.int(steps)))
}

//export mixInGo
func mixInGo(seed C.uint64_t, steps C.int) C.uint64_t {
	return C.uint64_t(mix(uint64(seed), int(steps)))
}
