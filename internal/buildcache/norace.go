//go:build !race

package buildcache

const raceFlag = "-race=false"
