package runtime

// The variance is (Σd² - (Σd)²/n) / (n - 1), where d is a value's distance from any fixed pivot. Taking the
// first value as the pivot bounds the cancellation by a factor of n, however large the mean is. The sums
// have twice a float's precision, which absorbs that, and makes the rounded result all but independent of
// how the values were grouped. Nothing is ever subtracted, so a window drops values by merging the rest.

import "math"

// Deviation accumulates the standard deviation of a sample. The zero value holds no values.
type Deviation struct {
	Count            int64
	Pivot            float64
	Offsets, Squares Sum // of the distances from the pivot
}

// Add takes in a value.
func (d *Deviation) Add(f float64) {
	if d.Count == 0 {
		d.Pivot = f
	}
	d.Count++
	offset := exactSum(f, -d.Pivot)
	d.Offsets, d.Squares = d.Offsets.plus(offset), d.Squares.plus(offset.times(offset))
}

// Merge takes in the values of another.
func (d *Deviation) Merge(other Deviation) {
	if other.Count == 0 {
		return
	}
	if d.Count == 0 {
		*d = other
		return
	}
	shift := exactSum(other.Pivot, -d.Pivot)
	offsets := other.Offsets.plus(shift.times(Sum{High: float64(other.Count)}))
	d.Count += other.Count
	d.Offsets = d.Offsets.plus(offsets)
	d.Squares = d.Squares.plus(other.Squares.plus(shift.times(offsets.plus(other.Offsets))))
}

// Sample returns the sample's standard deviation, which needs a Count of two or more. It is NaN if a value
// is not finite, or if the squares of their distances overflow.
func (d Deviation) Sample() float64 {
	n := float64(d.Count)
	spread := d.Squares.plus(d.Offsets.over(-n).times(d.Offsets))
	return math.Sqrt(max(spread.over(n-1).Total(), 0))
}

// These treat a Sum as one number of twice the precision. Conversions keep the compiler from fusing
// a product into a sum, so that all machines agree.

func exactSum(a, b float64) Sum {
	high := a + b
	part := high - a
	return Sum{high, (a - (high - part)) + (b - part)}
}

func (s Sum) plus(other Sum) Sum {
	sum := exactSum(s.High, other.High)
	return exactSum(sum.High, sum.Low+(s.Low+other.Low))
}

func (s Sum) times(other Sum) Sum {
	high := float64(s.High * other.High)
	return Sum{high, math.FMA(s.High, other.High, -high) + (float64(s.High*other.Low) + float64(s.Low*other.High))}
}

func (s Sum) over(divisor float64) Sum {
	high := s.High / divisor
	return Sum{high, (math.FMA(-high, divisor, s.High) + s.Low) / divisor}
}
