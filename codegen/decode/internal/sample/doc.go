// Package sample holds generated decoders for tests, fuzzing and benchmarks. Their matchers only
// hand each event to a function.
package sample
