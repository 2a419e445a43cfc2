package toolsearch

import (
	"cmp"
	"math"
	"slices"
)

// An Entry is the text by which one tool can be found.
type Entry struct {
	// Name includes the plugin's.
	Name        string
	Description string
	// Context is what says less about this tool: its plugin's description and
	// its parameters.
	Context string
}

// A word counts most in a name, which an author chooses with most care.
const (
	nameWeight        = 2
	descriptionWeight = 1
	contextWeight     = 0.5
	// synonymWeight ranks a word that was asked for above one that means the same.
	synonymWeight = 0.6
)

// BM25's usual constants: how soon repeats stop counting, and how much length does.
const (
	saturation   = 1.2
	lengthEffect = 0.75
)

// maxQueryWords bounds the work of one search.
const maxQueryWords = 64

// An Index finds entries. It is safe for concurrent use.
type Index struct {
	// counts holds, for each word, its weighted count in the entries that have it.
	counts     map[string]map[int]float64
	lengths    []float64
	meanLength float64
}

// NewIndex indexes entries.
func NewIndex(entries []Entry) *Index {
	x := &Index{counts: map[string]map[int]float64{}, lengths: make([]float64, len(entries))}
	for i, e := range entries {
		x.add(i, e.Name, nameWeight)
		x.add(i, e.Description, descriptionWeight)
		x.add(i, e.Context, contextWeight)
		x.meanLength += x.lengths[i] / float64(len(entries))
	}
	return x
}

func (x *Index) add(entry int, text string, weight float64) {
	for _, word := range words(text) {
		if x.counts[word] == nil {
			x.counts[word] = map[int]float64{}
		}
		x.counts[word][entry] += weight
		x.lengths[entry] += weight
	}
}

// Search returns the indexes of up to limit entries that match query, best first.
func (x *Index) Search(query string, limit int) []int {
	asked := words(query)
	scores := map[int]float64{}
	for _, word := range slices.Compact(slices.Sorted(slices.Values(asked[:min(len(asked), maxQueryWords)]))) {
		// An entry scores once for each word asked, by its best match for it.
		best := map[int]float64{}
		rarity := x.rarity(word)
		x.score(word, rarity, best)
		for _, other := range synonyms()[word] {
			// A rare synonym must not outweigh the common word that was asked for.
			x.score(other, synonymWeight*min(rarity, x.rarity(other)), best)
		}
		for entry, score := range best {
			scores[entry] += score
		}
	}
	found := make([]int, 0, len(scores))
	for entry := range scores {
		found = append(found, entry)
	}
	slices.SortFunc(found, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	return found[:min(len(found), limit)]
}

func (x *Index) rarity(word string) float64 {
	holders := float64(len(x.counts[word]))
	return math.Log(1 + (float64(len(x.lengths))-holders+0.5)/(holders+0.5))
}

func (x *Index) score(word string, weight float64, best map[int]float64) {
	for entry, count := range x.counts[word] {
		length := 1 - lengthEffect + lengthEffect*x.lengths[entry]/x.meanLength
		best[entry] = max(best[entry], weight*count*(saturation+1)/(count+saturation*length))
	}
}
