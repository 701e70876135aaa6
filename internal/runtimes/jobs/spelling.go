package jobs

import (
	"slices"
	"strings"

	"offlint/internal/spelling"
)

const (
	shortestMisspelt = 8 // bytes of a name
	longestMisspelt  = 64
	mostSlips        = 2
)

// Meant returns the known variable of which an unknown name is a near miss, or "".
func Meant(name string) string {
	if len(name) < shortestMisspelt || len(name) > longestMisspelt {
		return ""
	}
	parts := strings.Split(strings.ToUpper(name), "_")
	meant, least := "", mostSlips+1
	for _, known := range variables().names {
		if len(known) > len(name)+mostSlips || len(name) > len(known)+mostSlips {
			continue
		}
		if count := slips(parts, strings.Split(strings.ToUpper(known), "_")); count < least {
			meant, least = known, count
		}
	}
	return meant
}

// slips counts the typing mistakes between two names, given as their parts. It is past
// mostSlips wherever the difference could be one between two real variables.
func slips(parts, known []string) int {
	const tooMany = mostSlips + 1
	switch {
	case strings.Join(parts, "") == strings.Join(known, ""):
		return 0
	case len(parts) != len(known):
		return tooMany
	case parts[0] == known[0] && slices.Equal(slices.Sorted(slices.Values(parts)), slices.Sorted(slices.Values(known))):
		return 1
	}
	count := 0
	for index, part := range parts {
		switch right := known[index]; {
		case part == right:
		case strings.ContainsAny(part+right, "0123456789"):
			return tooMany
		case spelling.IsSwap(part, right):
			count++
		case index == 0 && len(parts) > 1 && (len(parts) < 3 || !slices.Contains(prefixes, part) || !strings.HasPrefix(part, right[:min(3, len(right))])):
			// Another prefix is another library's, or the script's own.
			return tooMany
		case len(right) < 3 || len(right) == 3 && len(part) == 3:
			return tooMany
		default:
			distance := spelling.Keystrokes(part, right)
			if distance > 1 && len(right) < 7 {
				return tooMany
			}
			count += distance
		}
	}
	return count
}

// nearestWord returns the one word of which text is a near miss, or "".
func nearestWord(text string, words []string) string {
	text = strings.ReplaceAll(strings.ToLower(text), "-", "_")
	near := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		word = strings.ToLower(word)
		return len(word) < 4 || len(text) > longestMisspelt || spelling.Keystrokes(text, word) > 1+len(word)/8
	})
	if len(near) != 1 {
		return ""
	}
	return near[0]
}
