package store

import (
	"math/bits"
	"sort"
)

// A streamNode is a run of entries that Redis would keep in one listpack. It tracks the size
// of that listpack, which only ever grows: Redis deletes an entry by marking it.
type streamNode struct {
	entries         []StreamEntry
	firstID, lastID StreamID // of all that were ever added
	added           int64
	packedBytes     int64
	// An entry whose field names are those of the node's first is stored without them.
	// Their hash tells, so that a deleted entry's names need not be kept.
	namesHash uint64
}

// Whatever the settings, a node stays small enough to delete from quickly.
const maxNodeEntries = 4096

func newStreamNode(first StreamEntry) *streamNode {
	const header = 7 + 3*2 // the listpack's own, two counts and a terminator
	node := &streamNode{firstID: first.ID, namesHash: hashNames(first.Fields)}
	node.packedBytes = header + packedInt(int64(len(first.Fields)/2)) + packedFields(first.Fields)
	return node
}

func (n *streamNode) hasRoom(entry StreamEntry, limits *Limits) bool {
	size := n.packedBytes
	for _, text := range entry.Fields {
		size += int64(len(text))
	}
	return (limits.StreamNodeBytes == 0 || size < limits.StreamNodeBytes) &&
		(limits.StreamNodeEntries == 0 || n.added < limits.StreamNodeEntries) && n.added < maxNodeEntries
}

func (n *streamNode) add(entry StreamEntry) {
	const flags = 2
	pairs := int64(len(entry.Fields) / 2)
	elements := 3 + pairs
	n.packedBytes += flags + packedFields(entry.Fields[1:]) +
		packedInt(int64(entry.ID.Millis-n.firstID.Millis)) + packedInt(int64(entry.ID.Sequence-n.firstID.Sequence))
	if hashNames(entry.Fields) != n.namesHash {
		elements += 1 + pairs
		n.packedBytes += packedInt(pairs) + packedFields(entry.Fields)
	}
	n.packedBytes += packedInt(elements)
	n.entries, n.lastID = append(n.entries, entry), entry.ID
	n.added++
}

// search returns the index of the first entry whose ID is id or greater.
func (n *streamNode) search(id StreamID) int {
	return sort.Search(len(n.entries), func(i int) bool { return !n.entries[i].ID.Before(id) })
}

// hashNames is FNV-1a over the names among fields.
func hashNames(fields []string) uint64 {
	const prime = 1099511628211
	hash := uint64(14695981039346656037)
	for i := 0; i < len(fields); i += 2 {
		for _, b := range []byte(fields[i]) {
			hash = (hash ^ uint64(b)) * prime
		}
		hash = (hash ^ 256) * prime
	}
	return hash
}

func packedInt(n int64) int64 { return int64(packedIntSize(n)) }

// packedFields is the size in a listpack of every other one of the texts.
func packedFields(texts []string) (size int64) {
	for i := 0; i < len(texts); i += 2 {
		size += int64(packedSize(texts[i]))
	}
	return size
}

// RadixTree returns how many keys and nodes Redis's index of the stream would have.
func (s *Stream) RadixTree() (keys, nodes int) { return s.nodes.len(), 1 + s.radixNodes }

func (s *Stream) appendNode(n *streamNode) {
	s.nodes.insert(s.nodes.len(), n)
	s.radixNodes += s.radixNodesOwedTo(s.nodes.len() - 1)
}

func (s *Stream) removeNode(position int) {
	s.radixNodes -= s.radixNodesOwedTo(position)
	s.nodes.remove(position)
}

// radixNodesOwedTo returns by how many nodes the index is larger for holding the key at a
// position. Keys are the 16 bytes of first IDs. The index has a node for each key's end, for
// each byte at which keys part ways, and for each run of bytes between those.
func (s *Stream) radixNodesOwedTo(position int) int {
	const keyBytes = 16
	count := s.nodes.len()
	if count == 1 {
		return 1
	}
	shared := func(a, b int) int {
		if b < 0 || b >= count {
			return -1
		}
		return sharedBytes(s.nodes.at(a).firstID, s.nodes.at(b).firstID)
	}
	run := func(above, below int) int { return min(below-above-1, 1) }

	// The key parts at fork from the others at positions first to last.
	fork := max(shared(position, position-1), shared(position, position+1))
	first := sort.Search(position, func(i int) bool { return shared(position, i) >= fork })
	last := position + sort.Search(count-position, func(i int) bool { return shared(position, position+i) < fork }) - 1
	above := max(shared(position, first-1), shared(position, last+1))
	if first == position {
		first++
	} else if last == position {
		last--
	}
	owed := 1 + run(fork, keyBytes)
	if below := shared(first, last); below > fork { // they do not part there among themselves
		owed += 1 + run(above, fork) + run(fork, below) - run(above, below)
	}
	return owed
}

func sharedBytes(a, b StreamID) int {
	if a.Millis != b.Millis {
		return bits.LeadingZeros64(a.Millis^b.Millis) / 8
	}
	return 8 + bits.LeadingZeros64(a.Sequence^b.Sequence)/8
}
