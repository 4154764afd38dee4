package redis

import (
	"strconv"
	"strings"
)

// An eventClass is a letter of notify-keyspace-events, or several.
type eventClass uint32

// In the order of eventLetters.
const (
	genericEvent eventClass = 1 << iota
	stringEvent
	listEvent
	setEvent
	hashEvent
	sortedSetEvent
	expiredEvent
	evictedEvent
	streamEvent
	moduleEvent
	arrayEvent
	newKeyEvent
	overwrittenEvent
	typeChangedEvent
	onKeyspaceChannel
	onKeyeventChannel
	keyMissEvent

	allEvents = newKeyEvent - 1 // "A"
)

// The last four select channels for single hash fields, which are accepted and stay silent.
const eventLetters = "g$lshzxetdanocKEmSTIV"

func parseEventClasses(letters string) (classes eventClass, ok bool) {
	for _, letter := range []byte(letters) {
		switch at := strings.IndexByte(eventLetters, letter); {
		case letter == 'A':
			classes |= allEvents
		case at >= 0:
			classes |= 1 << at
		default:
			return 0, false
		}
	}
	return classes, true
}

func (classes eventClass) letters() string {
	letters := ""
	if classes&allEvents == allEvents {
		letters, classes = "A", classes&^allEvents
	}
	for at := range len(eventLetters) {
		if classes&(1<<at) != 0 {
			letters += eventLetters[at : at+1]
		}
	}
	return letters
}

// shownEventLetters is what CONFIG GET makes of the letters: beside A, Redis leaves out n, o and c.
func shownEventLetters(letters string) string {
	if rest, all := strings.CutPrefix(letters, "A"); all {
		return "A" + strings.TrimLeft(rest, "noc")
	}
	return letters
}

// notify publishes a keyspace notification. wrote sends a change's main one;
// call this for the others, such as the "expire" that follows a SET with a TTL.
func (s *Server) notify(r *record, class eventClass, event string) {
	if s.config.events&class != 0 {
		s.announce(r.db, r.name, event)
	}
}

func (s *Server) announce(db *database, key, event string) {
	suffix := strconv.Itoa(db.index) + "__:"
	if s.config.events&onKeyspaceChannel != 0 {
		s.publishIfHeard("__keyspace@"+suffix+key, event)
	}
	if s.config.events&onKeyeventChannel != 0 {
		s.publishIfHeard("__keyevent@"+suffix+event, key)
	}
}

func (s *Server) publishIfHeard(channel, message string) {
	if count := s.deliver(channelAudience, channel, message); count > 0 {
		s.report(Event{Kind: Published, Key: channel, Text: message, Count: count})
	}
}
