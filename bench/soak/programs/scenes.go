// What Go's runtime does with threads, stacks and signals. Usage: scenes SCENE
// Build it with one of the files that define work: pure.go or cgo.go.
package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"syscall"
)

func mix(seed uint64, steps int) uint64 {
	for i := 0; i < steps; i++ {
		seed = seed*6364136223846793005 + 1442695040888963407 + seed>>33
	}
	return seed
}

// The sum of task(0) to task(count-1), each in a goroutine.
func inParallel(count int, task func(uint64) uint64) (sum uint64) {
	results := make(chan uint64)
	for i := 0; i < count; i++ {
		go func(i int) { results <- task(uint64(i)) }(i)
	}
	for i := 0; i < count; i++ {
		sum += <-results
	}
	return sum
}

// Makes the goroutine's stack grow, and so move.
func descend(seed uint64, depth int) uint64 {
	if depth == 0 {
		return work(seed, 300000)
	}
	return descend(seed+1, depth-1) ^ seed
}

func goroutines() uint64 {
	return inParallel(200, func(i uint64) uint64 {
		if i%20 == 0 {
			runtime.LockOSThread() // The thread then ends with the goroutine.
		}
		return descend(i, int(i)*20)
	})
}

type node struct {
	left, right *node
	value       uint64
}

func grow(seed uint64, depth int) *node {
	if depth == 0 {
		return nil
	}
	return &node{grow(seed*2, depth-1), grow(seed*2+1, depth-1), mix(seed, 1)}
}

func (tree *node) sum() uint64 {
	if tree == nil {
		return 0
	}
	return tree.left.sum() + tree.value + tree.right.sum()
}

func garbage() uint64 {
	// The collector can stop this loop only with a signal.
	var done int32
	var spinner sync.WaitGroup
	spinner.Add(1)
	go func() {
		for atomic.LoadInt32(&done) == 0 {
		}
		spinner.Done()
	}()
	sum := inParallel(8, func(i uint64) uint64 {
		tree := grow(work(i, 1000000), 16)
		runtime.GC()
		return tree.sum()
	})
	atomic.StoreInt32(&done, 1)
	spinner.Wait()
	return sum
}

var nowhere *node

func survive(seed uint64) (result uint64) {
	defer func() {
		if _, fault := recover().(runtime.Error); fault {
			result++
		}
	}()
	result = work(seed, 200000)
	return result + nowhere.value
}

func recovered() uint64 {
	return inParallel(300, survive)
}

func panics() uint64 {
	return work(1, 50000000) + nowhere.value
}

func children() uint64 {
	self, err := os.Executable()
	if err != nil {
		panic(err)
	}
	return inParallel(6, func(i uint64) uint64 {
		command := exec.Command("sh", "-c", fmt.Sprint("echo shell; exit ", i))
		if i%3 == 0 {
			command = exec.Command(self, "nil")
		}
		output, _ := command.Output()
		return work(uint64(len(output)+command.ProcessState.ExitCode()), 5000000)
	})
}

func signals() (sum uint64) {
	arrived := make(chan os.Signal, 1)
	signal.Notify(arrived, syscall.SIGUSR1, syscall.SIGTERM)
	for i := 0; i < 50; i++ {
		syscall.Kill(os.Getpid(), []syscall.Signal{syscall.SIGUSR1, syscall.SIGTERM}[i%2])
		sum = work(sum, 1000000) + uint64((<-arrived).(syscall.Signal))
	}
	return sum
}

func profiled() uint64 {
	if err := pprof.StartCPUProfile(new(bytes.Buffer)); err != nil {
		panic(err)
	}
	defer pprof.StopCPUProfile()
	return goroutines()
}

func main() {
	scenes := map[string]func() uint64{
		"goroutines": goroutines, "gc": garbage, "nil": recovered, "panic": panics,
		"exec": children, "signals": signals, "pprof": profiled,
	}
	fmt.Println("total", scenes[os.Args[1]]())
}
