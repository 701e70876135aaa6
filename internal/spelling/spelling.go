// Package spelling tells which known name a mistyped one was meant to be.
package spelling

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// IsSwap reports whether two words differ by the order of two neighbouring letters.
func IsSwap(a, b string) bool {
	for at := 0; len(a) == len(b) && at+1 < len(a); at++ {
		if a[at] != b[at] {
			return a[at] == b[at+1] && a[at+1] == b[at] && a[at+2:] == b[at+2:]
		}
	}
	return false
}

// Keystrokes counts the slips between two words: letters that are added, dropped or changed, or one swap.
func Keystrokes(typed, meant string) int {
	if IsSwap(typed, meant) {
		return 1
	}
	return levenshtein.ComputeDistance(typed, meant)
}

const (
	// maxCompared bounds the work spent on a name that is plainly no typing mistake.
	maxCompared = 80
	// lettersPerSlip is how long a name must be for each keystroke that it may be off by.
	lettersPerSlip = 3
	// partBonus is how much nearer a known name counts if it holds the whole of the one given.
	partBonus = 4
)

// Nearest returns the known name that takes the fewest keystrokes to reach, preferring one
// that contains the name. Of equals it returns the first, and "" if none is near.
func Nearest(name string, known []string) (nearest string) {
	name = strings.ToLower(name[:min(len(name), maxCompared)])
	bare, least := strings.TrimLeft(name, "-"), 0
	for _, candidate := range known {
		distance := Keystrokes(name, candidate)
		if len(bare) < lettersPerSlip || !strings.Contains(candidate, bare) {
			if distance > max(1, len(bare)/lettersPerSlip) {
				continue
			}
			distance *= partBonus
		}
		if nearest == "" || distance < least {
			nearest, least = candidate, distance
		}
	}
	return nearest
}

// Unknown returns an error such as "unknown rule `x`; did you mean `y`?". Where no name is near, it gives the advice instead, if any.
func Unknown(kind, name string, known []string, advice string) error {
	if nearest := Nearest(name, known); nearest != "" {
		advice = "did you mean `" + nearest + "`?"
	}
	if advice != "" {
		advice = "; " + advice
	}
	return fmt.Errorf("unknown %s `%s`%s", kind, name, advice)
}
