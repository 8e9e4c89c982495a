package document

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// A workbook keeps a date as a serial, which is a count of days since 1900.
const (
	secondsPerDay  = 24 * 60 * 60
	daysBefore1904 = 1462
	daysBefore1970 = 25569
	// Spreadsheets count a 29 February 1900, which never was, and so disagree about the days before.
	firstOfMarch1900 = 61
	lastDayOf9999    = 2958465
)

// from1904 counts a date's days from 1900, as most workbooks do.
func from1904(serial string) string {
	days, err := strconv.ParseFloat(serial, 64)
	if err != nil {
		return serial
	}
	return strconv.FormatFloat(days+daysBefore1904, 'f', -1, 64)
}

// SerialOf turns an ISO date or time into the number that stands for it in a workbook.
func SerialOf(iso string) (serial string, isDate bool) {
	for _, layout := range []string{"2006-01-02T15:04:05", time.DateOnly, "2006-01-02T15:04", time.TimeOnly, "T15:04:05"} {
		moment, err := time.Parse(layout, strings.TrimSuffix(iso, "Z"))
		if err != nil {
			continue
		}
		midnight := time.Date(moment.Year(), moment.Month(), moment.Day(), 0, 0, 0, 0, time.UTC)
		days := midnight.Unix()/secondsPerDay + daysBefore1970
		if isTimeAlone := moment.Year() == 0; isTimeAlone {
			days = 0
		} else if 0 < days && days < firstOfMarch1900 {
			days--
		}
		return strconv.FormatFloat(float64(days)+moment.Sub(midnight).Seconds()/secondsPerDay, 'f', -1, 64), true
	}
	return "", false
}

// MomentOf is the inverse of SerialOf, for the days on which all spreadsheets agree.
func MomentOf(serial string) (moment time.Time, isDate bool) {
	days, err := strconv.ParseFloat(serial, 64)
	if err != nil || days < firstOfMarch1900 || days > lastDayOf9999 {
		return moment, false
	}
	return time.Unix(int64(math.Round((days-daysBefore1970)*secondsPerDay)), 0).UTC(), true
}
