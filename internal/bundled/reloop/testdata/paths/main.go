// Command paths takes each way by which Go leaves and resumes a function, and prints what it computed.
package main

import "runtime"

func recovered(n int) (result int) {
	for i := range n {
		defer func() { result = result*3 + i }()
	}
	defer func() {
		if recover() != nil {
			result = n
		}
	}()
	var few [3]int
	for i := range n {
		few[i]++
	}
	return few[0]
}

// deep outgrows its stack inside a loop.
func deep(n int) (sum int) {
	for i := 0; n > 0 && i < 2; i++ {
		if sum += n; i == 1 {
			sum += deep(n - 1)
		}
	}
	return sum
}

// tangled has loops that overlap, with several ways in, and switches goroutines in each.
func tangled(seed uint32, steps chan<- uint32) {
	defer close(steps)
	next := func() uint32 {
		seed = seed*1664525 + 1013904223
		steps <- seed >> 28
		return seed >> 28
	}
	if seed%2 == 0 {
		goto second
	}
first:
	if next() < 4 {
		goto third
	}
second:
	if next() < 9 {
		goto first
	}
third:
	for n := next(); n > 5; n -= 2 {
		if n == 9 {
			goto second
		}
		runtime.Gosched()
	}
	if next() > 2 {
		goto third
	}
}

func main() {
	for n := range 6 {
		println(recovered(n), deep(n*2000))
	}
	for seed := range uint32(200) {
		steps, sum := make(chan uint32), uint32(0)
		go tangled(seed, steps)
		for step := range steps {
			sum = sum*31 + step
		}
		if seed%50 == 0 {
			runtime.GC()
		}
		println(sum)
	}
}
