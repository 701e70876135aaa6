package syntax

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// randomItem appends something like an expression or an argument.
func randomItem(random *rand.Rand, s shape, depth int) shape {
	list := func(opener, closer symbol) {
		s = randomItem(random, append(s, byte(opener)), depth-1)
		for random.IntN(2) == 0 {
			s = randomItem(random, append(s, byte(comma)), depth-1)
		}
		s = append(s, byte(closer))
	}
	switch choice := random.IntN(12); {
	case depth == 0 || choice < 2:
		s = append(s, byte([]symbol{nameSymbol, nameSymbol, constantSymbol}[random.IntN(3)]))
	case choice < 5:
		s = append(s, byte(nameSymbol))
		list(openParenthesis, closeParenthesis)
	case choice == 5:
		list(openParenthesis, closeParenthesis)
	case choice == 6:
		list(openBracket, closeBracket)
	case choice == 7:
		list(openConstructor, closeConstructor)
	default:
		between := []symbol{sign, star, power, relation, and, colon, equals, percent, percent, comma, slash, doubleSlash, doubleColon}
		s = randomItem(random, append(randomItem(random, s, depth-1), byte(between[random.IntN(len(between))])), depth-1)
	}
	return s
}

func TestAssembledTreesEqualParsedOnes(t *testing.T) {
	random, valid := rand.New(rand.NewPCG(1, 2)), 0
	trees := assembler{Cache: new(Cache)}
	for range 2000 {
		for _, start := range []shape{
			{byte(assignmentForm), byte(nameSymbol), byte(equals)}, {byte(callForm)}, {byte(controlForm)}, {byte(listForm)},
			{byte(declareForm), byte(nameSymbol), byte(doubleColon)}, {byte(declareForm), byte(nameSymbol), byte(comma)},
			{byte(declareForm), byte(nameSymbol), byte(doubleColon), byte(nameSymbol), byte(comma)},
			{byte(declareForm), byte(nameSymbol), byte(doubleColon), byte(nameSymbol), byte(equals)},
		} {
			s := randomItem(random, start, 3)
			want := parse(s)
			if got := trees.treeOf(s); !slices.Equal(got, want) {
				t.Fatalf("shape %v:\n got %v\nwant %v", s, got, want)
			}
			if want != nil && len(s.appendParts(nil)) > 0 {
				valid++
			}
		}
	}
	if valid < 1000 {
		t.Errorf("only %d valid shapes had parts", valid)
	}
}
