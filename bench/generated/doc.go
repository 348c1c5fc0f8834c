// Package generated holds the matchers for W1 to W4, to read and to profile:
//
//	go test ./bench/generated -bench W1/generated -cpuprofile cpu.out
package generated
