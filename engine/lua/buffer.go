package lua

// buffer builds a string of unknown length within the run's budget.
type buffer struct {
	state *State
	bytes []byte
}

func (b *buffer) add(text string) {
	b.reserve(len(text))
	b.bytes = append(b.bytes, text...)
}

// reserve pays for bytes that are about to be appended. The census cannot see
// a buffer, so each may take only its share of the calls that can nest.
func (b *buffer) reserve(bytes int) {
	s := b.state
	s.checkSize((len(b.bytes) + bytes) * max(s.depth/2, 1))
	s.work(1 + bytes/bytesPerStep)
}

func (b *buffer) value() Value { return b.state.bytesToString(b.bytes) }
