package runtime

// A run that several queries share says, in a set of bits, for which of them it is alive.

// Subtract removes the members of other from set.
func Subtract(set, other []uint64) {
	for i, word := range other {
		set[i] &^= word
	}
}

// Unite adds the members of other to set.
func Unite(set, other []uint64) {
	for i, word := range other {
		set[i] |= word
	}
}

// Empty reports whether set has no members.
func Empty(set []uint64) bool {
	for _, word := range set {
		if word != 0 {
			return false
		}
	}
	return true
}
