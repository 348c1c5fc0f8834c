package input

import (
	"bytes"
	"slices"

	"github.com/cepgen/cepgen/runtime/scan"
)

// enoughProof is the number of cells after which a column's decimal mark is no longer examined.
const enoughProof = 50

// evidence is what the cells of one column prove about their spelling.
type evidence struct {
	decimals [scan.DecimalComma + 1]int
	orders   [scan.YearMonthDay + 1]int
	// Numbers such as 1.234, and such as 1,234.
	undecidedPoints, undecidedCommas int
}

// inferSpellings settles what the options leave open, where the sampled rows prove it.
func (in *Input) inferSpellings(fields []string) {
	columns := gatherEvidence(in.text.lines(), in.Config.Dialect, fields)
	values := &in.Config.Values
	if values.Decimal == scan.DecimalAuto {
		if values.Decimal = provenDecimal(columns, in.Config.Dialect.Delimiter); values.Decimal == scan.DecimalComma {
			in.note("numbers were read with decimal commas; --decimal overrides that")
		} else if values.Decimal == scan.DecimalPoint && slices.ContainsFunc(columns, func(c evidence) bool { return c.undecidedCommas > 0 }) {
			in.note("commas in numbers were read as marking thousands, since others have a decimal point; --decimal overrides that")
		}
	}
	if values.DateOrder == scan.DateAuto {
		if values.DateOrder = provenOrder(columns); values.DateOrder != scan.DateAuto {
			in.note("dates were read in the order %s, the only one that fits them; --date-order overrides that", values.DateOrder)
		}
	}
}

// gatherEvidence examines the columns that the program reads.
func gatherEvidence(sample []byte, dialect scan.Dialect, fields []string) []evidence {
	if len(fields) == 0 {
		fields = dialect.Header
	}
	var indexes []int
	for _, field := range fields {
		if i := dialect.Column(field); i >= 0 {
			indexes = append(indexes, i)
		}
	}
	columns := make([]evidence, len(indexes))
	s := scan.CSV{Dialect: dialect}
	s.Reset(sample, scan.Position{})
	for s.Next() && !s.NewHeader {
		for i := 0; i < len(indexes) && s.Err() == nil; i++ {
			columns[i].add(s.Fields[indexes[i]])
		}
	}
	return columns
}

func (e *evidence) add(cell []byte) {
	cell = scan.WithoutDirectionMarks(nil, cell)
	digits := 0
	for digits < len(cell) && (cell[digits]-'0' <= 9 || digits == 0 && cell[0] == '-') {
		digits++
	}
	if digits == 0 || digits == len(cell) {
		return
	}
	if mark := cell[digits]; digits <= 2 && (mark == '/' || mark == '-') {
		e.orders[scan.DateOrderOf(cell)]++
	} else if mark != '-' && e.decimals[scan.DecimalPoint]+e.decimals[scan.DecimalComma] < enoughProof && bytes.ContainsAny(cell, ".,") {
		e.decimals[scan.DecimalOf(cell)]++
		unsure := scan.Values{Decimal: scan.DecimalUnsure}
		if _, _, err := unsure.Number(cell); err != nil && cell[digits] == '.' {
			e.undecidedPoints++
		} else if err != nil {
			e.undecidedCommas++
		}
	}
}

// provenDecimal finds the one mark that the columns prove. The proof may be no number at all, but a
// version (1.2) or a list (1,2). So where the mark is unusual for the delimiter, it makes no other
// column's numbers a thousand times larger.
func provenDecimal(columns []evidence, delimiter byte) scan.Decimal {
	var point, comma, pointInflates, commaInflates bool
	for _, c := range columns {
		point = point || c.decimals[scan.DecimalPoint] > 0
		comma = comma || c.decimals[scan.DecimalComma] > 0
		pointInflates = pointInflates || c.undecidedCommas > 0 && c.decimals[scan.DecimalPoint] == 0
		commaInflates = commaInflates || c.undecidedPoints > 0 && c.decimals[scan.DecimalComma] == 0
	}
	switch {
	case point && !comma && (delimiter != ';' || !pointInflates):
		return scan.DecimalPoint
	case comma && !point && (delimiter == ';' || !commaInflates):
		return scan.DecimalComma
	case comma || delimiter == ';':
		return scan.DecimalUnsure
	}
	return scan.DecimalAuto
}

func provenOrder(columns []evidence) scan.DateOrder {
	proven := scan.DateAuto
	for _, c := range columns {
		for order := scan.DayMonthYear; order <= scan.YearMonthDay; order++ {
			if c.orders[order] > 0 && proven != scan.DateAuto && proven != order {
				return scan.DateAuto
			} else if c.orders[order] > 0 {
				proven = order
			}
		}
	}
	return proven
}
