package replica

// The log's last record grows in a buffer that is only ever appended to. So the engine and the
// observers can keep views of an entry's bytes, and a command allocates nothing.

import (
	"iter"
	"slices"
	"sort"

	"redlane/engine/journal"
	"redlane/engine/store"
)

// logRecordSize is how much a log record holds, unless one entry or one script's run needs more.
const logRecordSize = 32 << 10

// write adds an entry to the tail, and points its Data at the copy there.
func (r *Replica) write(e *journal.Entry) {
	size := entryHeaderSize + len(e.Data)
	if cap(r.tail)-len(r.tail) < size {
		r.makeRoom(size)
	}
	start := len(r.tail)
	r.tail = r.tail[:start+size]
	entry := r.tail[start:]
	putEntryHeader((*[entryHeaderSize]byte)(entry), e)
	copy(entry[entryHeaderSize:], e.Data)
	e.Data = store.View(entry[entryHeaderSize:])
}

// makeRoom begins a record, except while a script runs: its entries join the history all at once.
func (r *Replica) makeRoom(size int) {
	if r.settled < r.next {
		r.tail = slices.Grow(r.tail, size)
		return
	}
	r.tail = append(make([]byte, 0, max(logRecordSize, recordHeaderSize+size)), recordHeader(kindLog, r.next)...)
	r.history.Log = append(r.history.Log, store.View(r.tail))
}

// logRecord returns a record of the log, with any entries that are not yet settled.
func (r *Replica) logRecord(i int) string {
	if i == len(r.history.Log)-1 && r.tail != nil {
		return store.View(r.tail)
	}
	return r.history.Log[i]
}

// countUpTo returns how many of the records, which are in order, have an index of at most index.
func countUpTo(records []string, index int) int {
	return sort.Search(len(records), func(i int) bool { return indexOf(records[i]) > index })
}

// Entries yields the entries that the history holds from index from up to, but not including, to.
func (r *Replica) Entries(from, to int) iter.Seq2[int, journal.Entry] {
	return func(yield func(int, journal.Entry) bool) {
		from := max(from, r.First())
		for i := max(countUpTo(r.history.Log, from)-1, 0); i < len(r.history.Log); i++ {
			record := r.logRecord(i)
			body := record[recordHeaderSize:]
			for index := indexOf(record); body != ""; index++ {
				var e journal.Entry
				e, body, _ = cutEntry(body)
				if index >= to || index >= from && !yield(index, e) {
					return
				}
			}
		}
	}
}

func (r *Replica) list(from, to int) (entries []journal.Entry) {
	for _, e := range r.Entries(from, to) {
		entries = append(entries, e)
	}
	return entries
}

// cutLog discards the entries from index on.
func (r *Replica) cutLog(index int) {
	keep := countUpTo(r.history.Log, index-1)
	if keep > 0 {
		record := r.logRecord(keep - 1)
		rest := record[recordHeaderSize:]
		for i := indexOf(record); i < index && rest != ""; i++ {
			_, rest, _ = cutEntry(rest)
		}
		r.history.Log[keep-1] = record[:len(record)-len(rest)]
	}
	r.history.Log = slices.Delete(r.history.Log, keep, len(r.history.Log))
	r.tail = nil
	r.next, r.settled = index, index
}
