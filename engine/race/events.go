package race

type eventKind uint8

const (
	resumes eventKind = iota // the client's program goes on, with text as its reply
	reachesRedis
	runs
	bringsMessage
)

// An event is something that will happen to a client in a load run.
type event struct {
	at       int64
	sequence int64 // orders those of the same microsecond
	kind     eventKind
	client   *simClient
	text     string
}

// An eventQueue is a binary heap, earliest first. It is written out because in wasm the calls
// that container/heap makes are dear, and a load run makes millions.
type eventQueue struct {
	heap   []*event
	pushed int64
}

func (q *eventQueue) empty() bool { return len(q.heap) == 0 }
func (q *eventQueue) next() int64 { return q.heap[0].at }

func (e *event) before(other *event) bool {
	return e.at < other.at || e.at == other.at && e.sequence < other.sequence
}

// push queues an event, and keeps it in slot until it is popped.
func (q *eventQueue) push(slot *event, e event) {
	q.pushed++
	*slot, slot.sequence = e, q.pushed
	i := len(q.heap)
	q.heap = append(q.heap, slot)
	for ; i > 0 && slot.before(q.heap[(i-1)/2]); i = (i - 1) / 2 {
		q.heap[i] = q.heap[(i-1)/2]
	}
	q.heap[i] = slot
}

func (q *eventQueue) pop() *event {
	size := len(q.heap) - 1
	first, last, i := q.heap[0], q.heap[size], 0
	for child := 1; child < size; child = 2*i + 1 {
		if child+1 < size && q.heap[child+1].before(q.heap[child]) {
			child++
		}
		if last.before(q.heap[child]) {
			break
		}
		q.heap[i], i = q.heap[child], child
	}
	q.heap[i] = last
	q.heap = q.heap[:size]
	return first
}
