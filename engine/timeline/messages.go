package timeline

import (
	"slices"

	"redlane/engine/phrase"
	"redlane/engine/redis"
)

// One entry shows so many messages: a script that publishes in a loop may make millions.
const maxArrivals = 2000

func (t *Timeline) deliver(sender *conn, e redis.Event) {
	to := t.conns[e.Other]
	if t.arrivals++; to == nil || t.arrivals > maxArrivals {
		return
	}
	s := t.addMessage(Message, sender, to, e.Key, e.Text)
	t.delivered = append(t.delivered, s)
	from := t.origin(sender)
	switch channel := short(e.Key); {
	case s.message.sender == nil:
		s.explain(phrase.New("The server announced this on {0}.", channel), from)
	case e.Text != "":
		s.explain(phrase.New("{0} published this on {1}, which matches {2}.", sender.client, channel, short(e.Text)), from)
	default:
		s.explain(phrase.New("{0} published this on {1}.", sender.client, channel), from)
	}
}

func (t *Timeline) addMessage(kind Kind, sender, to *conn, channel, pattern string) *step {
	s := t.addShown(kind, to)
	s.message = &message{channel: channel, pattern: pattern}
	if publishes(sender, channel) {
		s.message.sender = sender.client
	}
	s.touch(channel)
	return s
}

// publishes tells a client's own message from a keyspace notification that its command set off.
func publishes(c *conn, channel string) bool {
	if c == nil || c.run.current == nil {
		return false
	}
	s := c.run.current
	return s.is("publish", "spublish") && s.args[1] == channel || c.run.nested > maxNested
}

// origin is the step that made the server send a message.
func (t *Timeline) origin(sender *conn) *step {
	if sender != nil && sender.run.current != nil {
		return sender.run.current
	}
	return t.lastChange
}

func (t *Timeline) published(sender *conn, e redis.Event) {
	var names []string
	for _, s := range t.delivered {
		s.text = e.Text
		if len(names) <= maxNamed && !slices.Contains(names, s.client.name) {
			names = append(names, s.client.name)
		}
	}
	t.delivered = t.delivered[:0]
	if !publishes(sender, e.Key) {
		return
	}
	publish := sender.run.current
	publish.touch(e.Key)
	if e.Count == 0 {
		publish.alarm(phrase.New("Nobody was subscribed to {0}, so the message is gone.", short(e.Key)), nil)
	} else if len(names) > 0 {
		publish.explain(phrase.New("Received by {0}.", list(names)), nil)
	}
	for _, c := range t.away {
		pattern, wanted := c.wants(e.Key)
		if !wanted || c.client.conn != c || c.missed >= maxMissed {
			continue
		}
		t.edit(c).missed++
		s := t.addMessage(Missed, sender, c, e.Key, pattern)
		s.text = e.Text
		s.alarm(phrase.New("{0} was disconnected, and will never get this message.", c.client), publish)
	}
}

// wants reports whether c had subscribed to channel, and through which pattern.
func (c *conn) wants(channel string) (pattern string, ok bool) {
	if slices.Contains(c.channels, channel) {
		return "", true
	}
	for _, pattern := range c.patterns {
		if new(redis.Globber).Match(pattern, channel) {
			return pattern, true
		}
	}
	return "", false
}
