package runtime

import "math"

// Order is how a stored value must compare with an event's.
type Order uint8

const (
	Above Order = iota
	AtLeast
	Below
	AtMost
)

// tame bounds the whole numbers that cannot overflow when two are added.
const tame = 1 << 62

func (o Order) rank(n int64) int64 { return Pick(o == Below || o == AtMost, ^n, n) }

// least is the lowest rank that compares so with n.
func (o Order) least(n int64) int64 { return o.rank(n) + int64(Mask(o == Above || o == Below)&1) }

// Rank ranks a stored whole number. One that could overflow is always found.
func (o Order) Rank(stored int64) int64 {
	if stored <= -tame || stored >= tame {
		return math.MaxInt64
	}
	return o.rank(stored)
}

// Least is the lowest rank that may compare so with the sum of two whole numbers.
func (o Order) Least(probe, offset int64) int64 {
	if min(probe, offset) <= -tame || max(probe, offset) >= tame {
		return math.MinInt64
	}
	return o.least(probe + offset)
}

// inOrder maps floats to whole numbers in the same order.
func inOrder(f float64) int64 {
	bits := FloatKey(f)
	return bits ^ int64(uint64(bits>>63)>>1)
}

// FloatRank is Rank for a float.
func (o Order) FloatRank(stored float64) int64 {
	if math.IsNaN(stored) {
		return math.MinInt64
	}
	return o.rank(inOrder(stored))
}

// FloatLeast is Least for floats. It allows for the rounding of a condition that subtracts.
func (o Order) FloatLeast(probe, offset float64) int64 {
	if offset != 0 {
		slack := (math.Abs(probe)+math.Abs(offset))*0x1p-50 + math.SmallestNonzeroFloat64
		if probe += offset + Pick(o == Below || o == AtMost, slack, -slack); math.IsNaN(probe) || math.IsInf(probe, 0) {
			return math.MinInt64
		}
	}
	if math.IsNaN(probe) {
		return math.MaxInt64
	}
	return o.least(inOrder(probe))
}

// WholeHash, WholeSum and Negated wrap around, even for constants.

// WholeHash is the Hash of a whole number in a Way.
func WholeHash(n int64) uint64 { return uint64(n) }

// WholeSum returns a + b.
func WholeSum(a, b int64) int64 { return a + b }

// Negated returns -n.
func Negated[N int64 | float64](n N) N { return -n }

// Outliers follows when a loop last took a value beyond a bound. Runs that started later hold none.
type Outliers struct {
	Latest int64
	bound  float64
	known  bool
}

// Note takes in an event. What came before the first, or under another bound, may have been an outlier.
func (o *Outliers) Note(now int64, bound float64, usual bool) {
	if !usual || !o.known || o.bound != bound {
		*o = Outliers{now, bound, true}
	}
}
