// Package released tests that what users have from a release still works.
//
// The folder testdata/v1 was made with commit e0e5637, and is never made again. If a test here
// fails, mend cepgen and not the folder. A later release gets a folder of its own.
//
//	user       a user's module: queries, a program that drives their matchers, one that calls the
//	           compiler's Go API, and a package that uses every exported name under runtime
//	generated  the files that the release generated from those queries
//	want       what the program printed, and the snapshots that it wrote, on the release's runtime
//
// Go files there end in .txt, which keeps formatters and the check for stale files off them.
package released
