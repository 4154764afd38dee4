package replica

// The stored form of a replica is its records, with a head that names the engine that wrote them. Only
// that engine is sure to replay the log as it first ran. Another one starts from the last checkpoint,
// which every later engine can read, and begins a new history. docs/storage.md has the rest.

import (
	"slices"

	"redlane/engine/journal"
	"redlane/engine/phrase"
	"redlane/engine/wire"
)

// Head returns the record that goes with a History. It carries the owner's own state.
func Head(state []byte) string {
	w := wire.Writer{Bytes: recordHeader(kindHead, 0)}
	w.Text(journal.EngineVersion())
	w.Blob(state)
	return string(w.Bytes)
}

// Key names a record among those of one replica. A record that grows keeps its key.
func Key(record string) int {
	return 3*indexOf(record) + slices.Index([]byte{kindHead, kindCheckpoint, kindLog}, record[1])
}

// Loaded is what Load makes of a stored form.
type Loaded struct {
	Replica *Replica
	State   []byte // as given to Head
	// Upgraded says that another engine wrote the records. The history is new, and its connections closed.
	Upgraded bool
	// Unconfirmed counts the commands after the last checkpoint, which may have run differently this time.
	Unconfirmed int
}

// Load rebuilds a replica from its head and the records of its History, in any order.
func Load(records []string) (Loaded, error) {
	r := &Replica{}
	head, err := r.sort(records)
	if err != nil {
		return Loaded{}, err
	}
	fields := wire.NewReader([]byte(head[recordHeaderSize:]))
	version, state := fields.Text(), fields.Blob()
	if fields.Finish() != nil || !r.check() {
		return Loaded{}, damaged()
	}
	loaded := Loaded{Replica: r, State: state, Upgraded: version != journal.EngineVersion()}
	if loaded.Upgraded {
		loaded.Unconfirmed = r.countSends(indexOf(r.lastCheckpoint()), r.next)
	}

	// Another engine may fail at an entry, or leave a script running. Then go as far as it can.
	server, settled, err := r.replay(r.lastCheckpoint(), r.next, nil)
	if err == nil {
		r.server = server
	}
	if err != nil || settled < r.next {
		if err := r.Truncate(max(settled, indexOf(r.lastCheckpoint()))); err != nil {
			return Loaded{}, phrase.New("The saved checkpoint cannot be read: {0}.", err)
		}
	}
	r.settled = r.next
	r.resetBudget()
	if loaded.Upgraded {
		return loaded, r.beginAgain()
	}
	return loaded, nil
}

// beginAgain starts a new history from the present data, with no connections.
func (r *Replica) beginAgain() error {
	server := r.server
	r.server = nil
	server.Apply(journal.Entry{Kind: journal.DropAll})
	server.Output().Reset()
	return r.Reset(server, r.next)
}

func damaged() error { return phrase.New("The saved records are damaged or incomplete.") }

// sort files the records in the history, and returns the head.
func (r *Replica) sort(records []string) (head string, err error) {
	h := &r.history
	for _, record := range records {
		switch {
		case len(record) < recordHeaderSize || indexOf(record) < 0:
			return "", damaged()
		case record[0] > format:
			return "", phrase.New("A newer version of redlane saved these records.")
		case record[1] == kindHead:
			head = record
		case record[1] == kindCheckpoint && len(record) >= checkpointHeaderSize:
			h.Checkpoints = append(h.Checkpoints, record)
		case record[1] == kindLog:
			h.Log = append(h.Log, record)
		default:
			return "", damaged()
		}
	}
	if head == "" || h.Checkpoints == nil {
		return "", damaged()
	}
	byIndex := func(a, b string) int { return indexOf(a) - indexOf(b) }
	slices.SortFunc(h.Checkpoints, byIndex)
	slices.SortFunc(h.Log, byIndex)
	// A record begun for an entry that never settled holds nothing.
	h.Log = slices.DeleteFunc(h.Log, func(record string) bool { return len(record) == recordHeaderSize })
	return head, nil
}

// check finds where the log ends, and reports whether it runs unbroken through every checkpoint.
func (r *Replica) check() bool {
	r.next = r.First()
	for i, record := range r.history.Log {
		if indexOf(record) > r.next || i > 0 && indexOf(record) < r.next {
			return false
		}
		r.next = indexOf(record)
		for body := record[recordHeaderSize:]; body != ""; r.next++ {
			_, rest, ok := cutEntry(body)
			if !ok {
				return false
			}
			body = rest
		}
	}
	return indexOf(r.lastCheckpoint()) <= r.next
}

// Stored remembers which records a store holds, so that saving writes only what changed.
// The zero value knows nothing of its store.
type Stored struct{ records map[int]string }

// Changes say how to bring a store up to date, in one transaction.
type Changes struct {
	Clear  bool // first remove everything
	Remove []int
	Put    []string
}

// Assume notes that the store holds these records, which Load has accepted.
func (s *Stored) Assume(records []string) {
	s.records = make(map[int]string, len(records))
	for _, record := range records {
		s.records[Key(record)] = record
	}
}

// Update returns the changes that make the store hold this head and history, and takes them as made.
func (s *Stored) Update(head string, h *History) Changes {
	changes := Changes{Clear: s.records == nil}
	records := make(map[int]string, len(s.records))
	for _, record := range slices.Concat([]string{head}, h.Checkpoints, h.Log) {
		key := Key(record)
		records[key] = record
		if s.records[key] != record {
			changes.Put = append(changes.Put, record)
		}
	}
	for key := range s.records {
		if _, kept := records[key]; !kept {
			changes.Remove = append(changes.Remove, key)
		}
	}
	slices.Sort(changes.Remove)
	s.records = records
	return changes
}
