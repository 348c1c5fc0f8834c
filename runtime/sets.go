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

// Take removes a member from set, and reports whether it was there.
func Take(set []uint64, member int32) bool {
	word, bit := &set[member/64], uint64(1)<<(member%64)
	was := *word&bit != 0
	*word &^= bit
	return was
}

// Span is the members from Lo up to, but not including, Hi.
type Span struct{ Lo, Hi int32 }
