package text

import "sync"

// mostInterned bounds an Interner, since some values, such as ids, never repeat.
const mostInterned = 10_000

// Interner lets many maps of labels share their words. The zero value is ready for use.
type Interner struct {
	mu    sync.Mutex
	words map[string]string
}

// Map returns a copy of the pairs that is made of shared words.
func (in *Interner) Map(pairs map[string]string) map[string]string {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.words == nil || len(in.words) > mostInterned {
		in.words = map[string]string{}
	}
	shared := make(map[string]string, len(pairs))
	for key, value := range pairs {
		shared[in.word(key)] = in.word(value)
	}
	return shared
}

func (in *Interner) word(written string) string {
	if _, isKnown := in.words[written]; !isKnown {
		in.words[written] = written
	}
	return in.words[written]
}
