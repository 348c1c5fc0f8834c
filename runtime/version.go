package runtime

// A generated file states the version that it was written for, and fails to compile unless that
// lies between these two.
const (
	MinVersion = 1
	MaxVersion = 2
)
