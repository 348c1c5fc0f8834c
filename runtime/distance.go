package runtime

import "math"

// Distance is the great-circle distance in kilometres between two places, which are given in degrees.
func Distance(lat1, lon1, lat2, lon2 float64) float64 {
	const earthRadius, radians = 6371, math.Pi / 180
	north, east := math.Sin((lat2-lat1)*radians/2), math.Sin((lon2-lon1)*radians/2)
	haversine := north*north + math.Cos(lat1*radians)*math.Cos(lat2*radians)*east*east
	return 2 * earthRadius * math.Asin(math.Sqrt(max(0, min(haversine, 1)))) // rounding can leave the range
}
