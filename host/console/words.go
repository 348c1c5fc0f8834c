package console

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"
)

// Count spells a number of things.
func Count(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Time spells nanoseconds since 1970.
func Time(ns int64) string { return time.Unix(0, ns).UTC().Format(time.RFC3339Nano) }

// Duration spells d as a flag takes it, without zeros at the end: 2h, not 2h0m0s.
func Duration(d time.Duration) string {
	text := d.String()
	if d >= time.Minute && d%time.Minute == 0 {
		text = strings.TrimSuffix(text, "0s")
	}
	if d >= time.Hour && d%time.Hour == 0 {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// Plain drops the prefix of the runtime's errors, since a program adds its own.
func Plain(err error) error { return errors.New(strings.TrimPrefix(err.Error(), "cepgen: ")) }

// WithoutPath drops the file from an error, for a message that names it already.
func WithoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
