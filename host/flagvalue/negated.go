package flagvalue

import (
	"errors"
	"strconv"

	"github.com/spf13/pflag"
)

// Negated adds a flag that is true unless it is given as false, which sets off.
func Negated(flags *pflag.FlagSet, off *bool, name, usage string) {
	flags.VarPF((*negated)(off), name, "", usage).NoOptDefVal = "true"
}

type negated bool

func (n *negated) String() string { return strconv.FormatBool(!bool(*n)) }
func (*negated) Type() string     { return "bool" }

func (n *negated) Set(text string) error {
	on, err := strconv.ParseBool(text)
	if err != nil {
		return errors.New("must be true or false")
	}
	*n = negated(!on)
	return nil
}
