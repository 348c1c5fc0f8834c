package match

import (
	"errors"
	"fmt"
	"strings"
)

// SetParams applies values of --param to a matcher.
func SetParams(m Matcher, params []string) error {
	for _, assignment := range params {
		name, text, ok := strings.Cut(assignment, "=")
		if !ok {
			return fmt.Errorf("--param %s: write it as NAME=VALUE", assignment)
		}
		setter, ok := m.(interface{ SetParam(name, text string) error })
		if !ok {
			return errors.New("--param: the queries declare no PARAM")
		}
		if err := setter.SetParam(name, text); err != nil {
			return fmt.Errorf("--param: %w", err)
		}
	}
	return nil
}
