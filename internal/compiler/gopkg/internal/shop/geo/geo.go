// Package geo is a package that the shop's queries import.
package geo

import (
	"math"
	"time"
)

// Point is a place on a plane.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Far is a distance.
const Far = 100

// Distance is the length of the line between two points.
func Distance(a, b Point) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }

type (
	level  int8
	header struct{ Seen time.Time }
)

// Ping has parts that other packages cannot name.
type Ping struct {
	header
	Device string
	Level  level
	_      int
}
