package store

import (
	"iter"
	"slices"
	"sort"
	"strings"
)

const (
	streamOverhead      = 256
	streamEntryOverhead = 48
	streamFieldOverhead = 16
)

// A Stream is a log of entries in order of ID, with the consumer groups that read it.
//
// Entries are kept in nodes that end where Redis's do, because that shows: approximate
// trimming drops whole nodes only.
type Stream struct {
	// LastID is the greatest ID ever used, and MaxDeletedID the greatest ever deleted by name.
	LastID, MaxDeletedID StreamID
	// EntriesAdded counts every entry that there has ever been.
	EntriesAdded int64
	Idempotency  Idempotency

	nodes      sequence[*streamNode]
	groups     sequence[*ConsumerGroup]      // by name
	holders    map[StreamID][]*ConsumerGroup // those for which an entry is pending
	radixNodes int
	length     int
	bytes      int
}

// A StreamEntry is one record of a Stream.
type StreamEntry struct {
	ID StreamID
	// Fields holds names and values in turn.
	Fields []string
}

func (e StreamEntry) bytes() int {
	bytes := streamEntryOverhead
	for _, text := range e.Fields {
		bytes += len(text) + streamFieldOverhead
	}
	return bytes
}

// NewStream returns an empty Stream.
func NewStream(limits *Limits) *Stream {
	return &Stream{Idempotency: Idempotency{Seconds: limits.IdempotencySeconds, MaxIDs: limits.IdempotencyIDs}}
}

// Type is StreamType.
func (*Stream) Type() Type { return StreamType }

// Len returns the number of entries.
func (s *Stream) Len() int { return s.length }

// Bytes returns what the stream counts against maxmemory.
func (s *Stream) Bytes() int { return streamOverhead + s.bytes + s.Idempotency.bytes }

// Add appends an entry, whose ID must be greater than LastID.
func (s *Stream) Add(id StreamID, fields []string, limits *Limits) {
	entry := StreamEntry{id, cloneAll(fields)}
	count := s.nodes.len()
	if count == 0 || !s.nodes.at(count-1).hasRoom(entry, limits) {
		s.appendNode(newStreamNode(entry))
		count++
	}
	s.nodes.at(count - 1).add(entry)
	s.length++
	s.bytes += entry.bytes()
	s.EntriesAdded++
	s.LastID = id
}

// cloneAll copies strings into one allocation.
func cloneAll(texts []string) []string {
	joined, clones := strings.Join(texts, " "), make([]string, len(texts))
	for i, text := range texts {
		clones[i], joined = joined[:len(text)], joined[min(len(text)+1, len(joined)):]
	}
	return clones
}

// Range yields the entries whose IDs are from first to last, both included.
func (s *Stream) Range(first, last StreamID, reverse bool) iter.Seq[StreamEntry] {
	return func(yield func(StreamEntry) bool) {
		to := s.nodes.search(func(n **streamNode) bool { return !last.Before((*n).firstID) })
		for node := range s.nodes.between(s.nodeFor(first), to, reverse) {
			entries := node.entries[node.search(first):]
			entries = entries[:sort.Search(len(entries), func(i int) bool { return last.Before(entries[i].ID) })]
			for i := range entries {
				if reverse {
					i = len(entries) - 1 - i
				}
				if !yield(entries[i]) {
					return
				}
			}
		}
	}
}

// nodeFor returns the position of the first node that may hold id or a later one.
func (s *Stream) nodeFor(id StreamID) int {
	return s.nodes.search(func(n **streamNode) bool { return (*n).lastID.Before(id) })
}

// Find returns the entry that has an ID.
func (s *Stream) Find(id StreamID) (entry StreamEntry, found bool) {
	for entry := range s.Range(id, id, false) {
		return entry, true
	}
	return StreamEntry{}, false
}

// First returns the oldest entry. That of an empty stream has the ID 0-0.
func (s *Stream) First() StreamEntry { return s.edge(false) }

// Last returns the newest entry. That of an empty stream has the ID 0-0.
func (s *Stream) Last() StreamEntry { return s.edge(true) }

func (s *Stream) edge(last bool) StreamEntry {
	for entry := range s.Range(StreamID{}, MaxStreamID(), last) {
		return entry
	}
	return StreamEntry{}
}

// Delete removes an entry, and reports whether it was there.
func (s *Stream) Delete(id StreamID) bool {
	entry, found := s.Find(id)
	if !found {
		return false
	}
	position := s.nodeFor(id)
	node := s.nodes.at(position)
	i := node.search(id)
	if node.entries = slices.Delete(node.entries, i, i+1); len(node.entries) == 0 {
		s.removeNode(position)
	}
	s.discount(entry)
	if s.MaxDeletedID.Before(id) {
		s.MaxDeletedID = id
	}
	return true
}

func (s *Stream) discount(entry StreamEntry) {
	s.length--
	s.bytes -= entry.bytes()
}

// References says what removing an entry does about the consumer groups that still need it.
type References uint8

// The choices, named KEEPREF, DELREF and ACKED in commands.
const (
	KeepReferences   References = iota // it stays in their pending lists
	DeleteReferences                   // it leaves their pending lists too
	OnlyAcknowledged                   // it is not removed
)

// A Release applies a choice of References to entries that are about to be removed.
type Release struct {
	stream    *Stream
	choice    References
	readByAll StreamID
}

// Release prepares a choice for one command.
func (s *Stream) Release(choice References) Release {
	r := Release{s, choice, MaxStreamID()}
	if choice == OnlyAcknowledged {
		for g := range s.Groups() {
			if g.LastID.Before(r.readByAll) {
				r.readByAll = g.LastID
			}
		}
	}
	return r
}

// Apply reports whether an entry may be removed.
func (r Release) Apply(id StreamID) bool {
	switch r.choice {
	case DeleteReferences:
		for len(r.stream.holders[id]) > 0 {
			r.stream.holders[id][0].Acknowledge(id)
		}
	case OnlyAcknowledged:
		return !r.readByAll.Before(id) && len(r.stream.holders[id]) == 0
	case KeepReferences:
	}
	return true
}

// A Trim says which of a stream's oldest entries to remove.
type Trim struct {
	ByID        bool // those before MinID; otherwise those beyond MaxLen
	MinID       StreamID
	MaxLen      int64
	Approximate bool  // leave a node whole rather than take part of it
	Limit       int64 // stop rather than remove more than this many; 0 is no limit
	References  References
}

// Trim removes old entries, and returns how many.
func (s *Stream) Trim(t Trim) (removed int) {
	before, release := s.length, s.Release(t.References)
	for position := 0; position < s.nodes.len() && (t.ByID || int64(s.length) > t.MaxLen); {
		node := s.nodes.at(position)
		whole := int64(s.length-len(node.entries)) >= t.MaxLen
		if t.ByID {
			whole = node.lastID.Before(t.MinID)
		}
		if t.Limit > 0 && int64(before-s.length+len(node.entries)) > t.Limit ||
			t.Approximate && !whole && t.References == KeepReferences {
			break
		}
		s.trimNode(node, t, release)
		if !whole {
			break
		}
		if len(node.entries) == 0 {
			s.removeNode(position)
		} else {
			position++
		}
	}
	return before - s.length
}

func (s *Stream) trimNode(node *streamNode, t Trim, release Release) {
	kept, seen := 0, 0
	for _, entry := range node.entries {
		if t.ByID && !entry.ID.Before(t.MinID) || !t.ByID && int64(s.length) <= t.MaxLen {
			break
		}
		seen++
		if release.Apply(entry.ID) {
			s.discount(entry)
		} else {
			node.entries[kept] = entry
			kept++
		}
	}
	node.entries = slices.Delete(node.entries, kept, seen)
}
