// Package geo is a package of the shop's own, which its queries import.
package geo

import "math"

// Fix is a place on the Earth, in degrees.
type Fix struct {
	Lat float64 `json:"lat"`
	Lon float64 `json:"lon"`
}

// Kilometres is the distance between two places, along a great circle.
func Kilometres(a, b Fix) float64 {
	const radius, radians = 6371, math.Pi / 180
	north, east := math.Sin((b.Lat-a.Lat)*radians/2), math.Sin((b.Lon-a.Lon)*radians/2)
	return 2 * radius * math.Asin(min(1, math.Sqrt(north*north+math.Cos(a.Lat*radians)*math.Cos(b.Lat*radians)*east*east)))
}
