package task

import (
	"slices"
	"strconv"
	"strings"
)

// isToday reports whether a date, with no time of day, is the day of the environment's clock.
// It takes the numbers in any order, since the order of day and month is the application's choice.
func (p *proof) isToday(stamp string) bool {
	today := p.env.Clock
	if today.IsZero() || day().FindString(stamp) != stamp {
		return false
	}
	var numbers []int
	for _, written := range digits().FindAllString(stamp, -1) {
		number, _ := strconv.Atoi(written)
		numbers = append(numbers, number)
	}
	if strings.Contains(stamp, today.Format("Jan")) {
		numbers = append(numbers, int(today.Month()))
	}
	wanted := []int{today.Year(), int(today.Month()), today.Day()}
	slices.Sort(numbers)
	slices.Sort(wanted)
	return slices.Equal(numbers, wanted)
}
