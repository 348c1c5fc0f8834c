package sigma

// dateParts spells each time modifier, with %s for a field.
var dateParts = map[string]string{
	"year":   "to_int(substr(sigma_date(%s), 1, 4))",
	"month":  "to_int(substr(sigma_date(%s), 6, 2))",
	"day":    "to_int(substr(sigma_date(%s), 9, 2))",
	"hour":   "to_int(substr(sigma_date(%s), 12, 2))",
	"minute": "to_int(substr(sigma_date(%s), 15, 2))",
	"week":   "sigma_week(sigma_thursday(to_time(concat(substr(sigma_date(%s), 1, 10), 'T00:00:00Z'))))",
}

const dateDefinitions = `
-- The time modifiers read an ISO date as it is written, in its own zone, and any other in UTC.
DEFINE sigma_date(text) = coalesce(extract(text, '^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d|$)'), to_string(to_time(text)))
-- An ISO week belongs to the year of its Thursday, and 1970 began on one.
DEFINE sigma_thursday(day) = day + (3 - (floor((day - to_time(0)) / 1d) % 7 + 10) % 7) * 1d
DEFINE sigma_week(thursday) =
  floor((thursday - to_time(concat(substr(to_string(thursday), 1, 4), '-01-01T00:00:00Z'))) / 7d) + 1
`
