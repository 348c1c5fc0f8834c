package cluster

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/cepgen/cepgen/runtime"
)

func (r *Report) print(stdout io.Writer) error {
	w := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
	for i, one := range append([]*Report{r}, r.Others...) {
		if i > 0 {
			fmt.Fprintln(w)
		}
		one.printOne(w)
	}
	return w.Flush()
}

func (r *Report) printOne(w io.Writer) {
	switch fmt.Fprint(w, "namespace ", r.Namespace); {
	case r.Withdrawn:
		fmt.Fprintf(w, ", version %d: the rules are withdrawn\n", r.Version)
	case r.Version != 0:
		fmt.Fprintf(w, ", version %d, rules %s, live workers: %d\n", r.Version, r.Rules, len(r.Workers))
	case r.Rules != "":
		fmt.Fprintf(w, ", rules %s, live workers: %d\n", r.Rules, len(r.Workers))
	default:
		fmt.Fprintln(w)
	}
	if r.Matching != r.Version {
		fmt.Fprintf(w, "the workers have yet to match the last events of version %d\n", r.Matching)
	}
	for i, queries := range r.Groups {
		fmt.Fprintf(w, "group %d: %s\n", i+1, strings.Join(queries, ", "))
	}
	if r.Processes != nil {
		fmt.Fprintln(w, "\nPROCESS\tNAME\tVERSION\tSTATE")
	}
	for _, p := range r.Processes {
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", p.Role, p.Name, runtime.Pick(p.Version == 0, "-", strconv.Itoa(p.Version)), p.State)
	}
	if r.Partitions != nil {
		r.printProgress(w)
	}
	if len(r.Problems) > 0 {
		fmt.Fprintf(w, "\n%s\n", strings.Join(r.Problems, "\n"))
	}
}

func (r *Report) printProgress(w io.Writer) {
	fmt.Fprintln(w, "\nAGENT\tSTATE\tEVENTS\tLATE\tSENT\tBYTES\tTIME")
	for _, a := range r.Agents {
		fmt.Fprintf(w, "%s\t%s\t%d\t%d\t%d\t%d\t%s\n", a.Name, a.State, a.Events, a.Late, a.Sent, a.Bytes, cmp.Or(a.Time, "-"))
	}
	fmt.Fprintln(w, "\nPARTITION\tOWNER\tSTATE\tLAG\tBEHIND\tEVENTS\tMATCHES\tRUNS\tTIME")
	for _, p := range r.Partitions {
		behind := time.Duration(min(p.Behind, math.MaxInt32) * float64(time.Second)).Round(time.Millisecond)
		fmt.Fprintf(w, "%s\t%s\t%s\t%d\t%v\t%d\t%d\t%d\t%s\n", p.Name, cmp.Or(p.Owner, "-"), p.State, p.Lag, behind, p.Events, p.Matches, p.Runs, cmp.Or(p.Time, "-"))
	}
}
