package scan

// Calendar returns the year and the rough day of the latest time that came without a year. The year
// is 0 if there has been none.
func (v *Values) Calendar() (year, day int) {
	if v.lastDay == 0 && v.newYears == 0 {
		return 0, 0
	}
	return v.Year + v.newYears, v.lastDay
}

// SetCalendar makes v go on from what Calendar returned, whatever its own Year.
func (v *Values) SetCalendar(year, day int) {
	if year != 0 && v.Year != 0 {
		v.newYears, v.lastDay = year-v.Year, day
	}
}
