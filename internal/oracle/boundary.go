package oracle

import "time"

// nextBoundary walks on from start until the zone's clock shows a multiple of the period, or has jumped over
// one. It takes zones to change only on a whole minute, as they have since 1972.
func nextBoundary(start int64, period time.Duration, zone *time.Location) int64 {
	shown := func(t int64) int64 {
		_, offset := time.Unix(0, t).In(zone).Zone()
		return t + int64(offset)*int64(time.Second)
	}
	floor := func(t int64, unit time.Duration) int64 { return t - (t%int64(unit)+int64(unit))%int64(unit) }
	for t := start; ; {
		due := floor(shown(t), period) + int64(period)
		t = min(t+due-shown(t), floor(t, time.Minute)+int64(time.Minute))
		if shown(t) >= due || shown(t)%int64(period) == 0 {
			return t
		}
	}
}
