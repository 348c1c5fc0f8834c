package runtime

// Whether a key is known, or a chain empty, is as good as random, and a mispredicted branch costs as
// much as the rest of an event. The compiler keeps a branch wherever its result leads to a load, so
// these use arithmetic.

// Mask returns all ones if set is true, and otherwise 0.
func Mask(set bool) (bit uint32) {
	if set {
		bit = 1
	}
	return -bit
}

// Only returns id if keep is true, and otherwise 0.
func Only(keep bool, id uint32) uint32 { return id & Mask(keep) }
