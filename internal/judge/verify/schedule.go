package verify

import (
	"math/rand/v2"

	"github.com/opexplorer/opexplorer/internal/cases/generate"
)

const (
	// repeatEvery is how often a case has the settings of the one before it. It is
	// a prime, so that shards get equal shares of such cases.
	repeatEvery = 11
	// Of a property's cases, one in so many is long, very long, or a layer.
	longEvery, veryLongEvery, layerEvery = 5, 100, 115
	// The last two cost as much as hundreds of the others, so once the first
	// cases of a run are over, they come laterFactor times less often.
	firstCases, laterFactor = 2000, 10
)

// schedule holds the indexes of properties, each as often as its weight. Every
// round of a run goes through all of them, in an order of its own.
type schedule []int

// slot is all that a case's number says about it.
type slot struct {
	property int
	size     generate.Size
	turn     int // see generate.Draw
	// origin is the number whose random stream draws the settings: the case's
	// own, or that of the case which it repeats with fresh data.
	origin int
}

func (s schedule) slot(seed int64, number int) slot {
	origin := number
	if number%repeatEvery == repeatEvery-1 {
		origin--
	}
	place := origin - origin/repeatEvery // among the cases that are no repeats
	round := place / len(s)
	entry := rand.New(rand.NewPCG(^uint64(seed), scatter(round))).Perm(len(s))[place%len(s)]

	// The property has had this many cases in earlier rounds and earlier entries.
	ordinal, weight := 0, 0
	for i, property := range s {
		if property == s[entry] {
			weight++
			ordinal += round
			if i < entry {
				ordinal++
			}
		}
	}
	size, turn := sizeOf(ordinal, weight, origin >= firstCases)
	return slot{s[entry], size, turn, origin}
}

// sizeOf returns the size of a property's case, and how many of that size came before.
func sizeOf(ordinal, weight int, later bool) (size generate.Size, turn int) {
	factor := 1
	if later {
		factor = laterFactor
	}
	// No ordinal leaves two of these remainders, and the first cases are small. Even a property
	// of little weight has had every size after six rounds, which a default run completes.
	firstVeryLong, firstLayer := min(27, longEvery*weight-3), min(41, longEvery*weight+1)
	switch {
	case ordinal%longEvery == 4:
		return generate.Long, ordinal / longEvery
	case ordinal%(factor*veryLongEvery) == firstVeryLong:
		return generate.VeryLong, ordinal / (factor * veryLongEvery)
	case ordinal%(factor*layerEvery) == firstLayer:
		return generate.Layer, ordinal / (factor * layerEvery)
	}
	return generate.Small, 0
}

// scatter keeps neighbouring numbers from seeding related streams.
func scatter(number int) uint64 { return uint64(number)*0x9e3779b97f4a7c15 + 1 }

// stream is the random numbers of one case. It serves both versions of package
// rand, since gopter takes the older.
type stream struct{ *rand.PCG }

func newStream(seed int64, number int) stream {
	return stream{rand.NewPCG(uint64(seed), scatter(number))}
}

func (s stream) Int63() int64    { return int64(s.Uint64() >> 1) }
func (s stream) Seed(seed int64) { s.PCG.Seed(uint64(seed), 0) }
