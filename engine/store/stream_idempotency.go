package store

import (
	"math"
	"strings"
)

const (
	producerOverhead = 160
	messageOverhead  = 96
)

// Idempotency remembers which entries a stream's producers have lately added, by IDs of their
// own, so that a message which is sent twice is added once. It forgets as it is written to,
// not on a timer, and until then overlooks what is too old.
type Idempotency struct {
	// A message is remembered for Seconds, and while it is among its producer's last MaxIDs.
	Seconds, MaxIDs int64
	// Added and Duplicates count the messages that were remembered, and those refused.
	Added, Duplicates int64

	producers Dict[producer]
	bytes     int
}

type producer struct {
	messages []string // oldest first
	entries  map[string]remembered
}

type remembered struct {
	id    StreamID
	until int64
}

// Find returns the entry that a producer's message became.
func (m *Idempotency) Find(producerID, messageID string, now int64) (id StreamID, found bool) {
	item := m.producers.Find(producerID)
	if item == nil {
		return StreamID{}, false
	}
	m.forgetOld(item, now)
	entry, found := item.Value.entries[messageID]
	return entry.id, found
}

// Remember notes the entry that a message became, after Find has not found it.
func (m *Idempotency) Remember(producerID, messageID string, id StreamID, now int64) {
	// Each call also tidies two scattered producers, so that those who never come back are let go.
	for _, stride := range [...]uint64{0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9} {
		if count := uint64(m.producers.Len()); count > 0 {
			m.forgetOld(m.producers.Items()[uint64(m.Added)*stride>>32%count], now)
		}
	}
	m.Added++
	// Redis tells a message's age by its entry's ID, and looks once a second.
	until := max(int64(min(id.Millis, math.MaxInt64/2))+m.Seconds*1000, now+1000)
	if item := m.put(producerID, messageID, remembered{id, until}); int64(len(item.Value.messages)) > m.MaxIDs {
		m.forget(item, 1)
	}
}

func (m *Idempotency) put(producerID, messageID string, entry remembered) *Item[producer] {
	item, added := m.producers.Put(producerID)
	p := &item.Value
	if added {
		p.entries = map[string]remembered{}
		m.bytes += len(producerID) + producerOverhead
	}
	messageID = strings.Clone(messageID)
	p.messages, p.entries[messageID] = append(p.messages, messageID), entry
	m.bytes += len(messageID) + messageOverhead
	return item
}

// Clear forgets every message.
func (m *Idempotency) Clear() { m.producers, m.bytes = Dict[producer]{}, 0 }

// Tracked returns how many producers and messages are remembered.
func (m *Idempotency) Tracked(now int64) (producers, messages int) {
	for _, item := range m.producers.Items() {
		if fresh := len(item.Value.messages) - item.Value.countOld(now); fresh > 0 {
			producers++
			messages += fresh
		}
	}
	return producers, messages
}

func (p *producer) countOld(now int64) (old int) {
	for old < len(p.messages) && p.entries[p.messages[old]].until <= now {
		old++
	}
	return old
}

func (m *Idempotency) forgetOld(item *Item[producer], now int64) {
	m.forget(item, item.Value.countOld(now))
}

func (m *Idempotency) forget(item *Item[producer], count int) {
	p := &item.Value
	for _, messageID := range p.messages[:count] {
		delete(p.entries, messageID)
		m.bytes -= len(messageID) + messageOverhead
	}
	clear(p.messages[:count])
	if p.messages = p.messages[count:]; len(p.messages) == 0 {
		m.producers.Delete(item.Key)
		m.bytes -= len(item.Key) + producerOverhead
	}
}
