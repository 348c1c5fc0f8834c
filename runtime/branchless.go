package runtime

// Whether a key is known, or a chain empty, is as good as random, and a mispredicted branch costs as
// much as the rest of an event. The compiler keeps a branch wherever its result leads to a load, so
// these use arithmetic.

func mask(set bool) uint32 {
	var bit uint32
	if set {
		bit = 1
	}
	return -bit
}

func blend(mask, set, clear uint32) uint32 { return clear ^ (set^clear)&mask }

// Only returns id if keep is true, and otherwise 0.
func Only(keep bool, id uint32) uint32 { return id & mask(keep) }
