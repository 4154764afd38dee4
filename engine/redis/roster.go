package redis

import (
	"container/list"
	"maps"
	"slices"

	"redlane/engine/store"
)

// A roster records which connections have signed up under which names, first
// come first: the watchers or waiters of keys, or the subscribers of channels.
// Joining and leaving take constant time. The zero value is empty.
type roster struct {
	queues store.Dict[list.List]
	seats  map[*conn]map[string]*list.Element
	bytes  int64 // about what the seats take, but for guests'
}

const bytesPerSeat = 200

// account returns the count that c's seats go to.
func (r *roster) account(c *conn) *int64 {
	if c.hasAllowance() {
		return &c.seatBytes
	}
	return &r.bytes
}

func (r *roster) any() bool { return r.queues.Len() > 0 }

// join reports whether c is new under the name.
func (r *roster) join(name string, c *conn) bool {
	if r.seats[c][name] != nil {
		return false
	}
	if r.seats == nil {
		r.seats = map[*conn]map[string]*list.Element{}
	}
	if r.seats[c] == nil {
		r.seats[c] = map[string]*list.Element{}
	}
	queue, _ := r.queues.Put(name)
	r.seats[c][queue.Key] = queue.Value.PushBack(c)
	*r.account(c) += bytesPerSeat + int64(len(name))
	return true
}

// leave reports whether c was there.
func (r *roster) leave(name string, c *conn) bool {
	seat := r.seats[c][name]
	if seat == nil {
		return false
	}
	*r.account(c) -= bytesPerSeat + int64(len(name))
	queue := &r.queues.Find(name).Value
	if queue.Remove(seat); queue.Len() == 0 {
		r.queues.Delete(name)
	}
	if delete(r.seats[c], name); len(r.seats[c]) == 0 {
		delete(r.seats, c)
	}
	return true
}

func (r *roster) leaveAll(c *conn) {
	for _, name := range r.namesOf(c) {
		r.leave(name, c)
	}
}

// first returns the front of the name's queue, or nil. Each element holds a *conn.
func (r *roster) first(name string) *list.Element {
	if queue := r.queues.Find(name); queue != nil {
		return queue.Value.Front()
	}
	return nil
}

func (r *roster) size(name string) int {
	if queue := r.queues.Find(name); queue != nil {
		return queue.Value.Len()
	}
	return 0
}

func (r *roster) members(name string) (conns []*conn) {
	for seat := r.first(name); seat != nil; seat = seat.Next() {
		conns = append(conns, seat.Value.(*conn))
	}
	return conns
}

func (r *roster) names() []string {
	names := make([]string, r.queues.Len())
	for i, queue := range r.queues.Items() {
		names[i] = queue.Key
	}
	return names
}

// namesOf returns the names that c has joined, sorted.
func (r *roster) namesOf(c *conn) []string {
	if len(r.seats[c]) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(r.seats[c]))
}

func (r *roster) countOf(c *conn) int { return len(r.seats[c]) }
