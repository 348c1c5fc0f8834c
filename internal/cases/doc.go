// Package cases runs the conformance cases in testdata through generated code and the host, as
// cepgen run does. Package oracle runs them through the plain evaluator.
//
// A case is a txtar archive. Its comment holds a description and these lines:
//
//	run: ARGS       cepgen's arguments
//	exit: N         the exit status; 0 unless given
//	stderr: REGEXP  must occur on standard error, ignoring case; may repeat
//
// The file want is standard output, line for line. A JSON line need hold only the members given.
package cases
