//go:build race

package buildcache

// raceFlag hands the race detector on to the programs that cepgen builds. The host's goroutines run
// only in those, so testing the command with -race would otherwise check none of them.
const raceFlag = "-race=true"
