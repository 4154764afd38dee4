package session

import (
	"encoding/hex"
	"strconv"
	"strings"

	"redlane/engine/resp"
	"redlane/engine/store"
	"redlane/engine/timeline"
)

// A preview shows so many elements.
const previewed = 8

// ValueRequest asks for a window on the elements of the key with a KeyRow's ID.
type ValueRequest struct {
	KeysWindow
	ID string `json:"id"`
}

// A KeyValue is a string's Text, or a window on a collection. Type is empty if the key does not exist.
type KeyValue struct {
	Name     string        `json:"name"`
	Type     string        `json:"type"`
	Length   int           `json:"length"`
	Text     string        `json:"text"`
	From     int           `json:"from"`
	Elements []KeyElement  `json:"elements,omitempty"`
	Groups   []StreamGroup `json:"groups,omitempty"`
}

// A KeyElement has as its Label an index, a field, a score or a stream ID.
type KeyElement struct {
	Label     string `json:"label"`
	Text      string `json:"text"`
	ExpiresAt int64  `json:"expiresAt"`
}

// A StreamGroup is a consumer group in brief.
type StreamGroup struct {
	Name      string `json:"name"`
	Consumers int    `json:"consumers"`
	Pending   int    `json:"pending"`
}

func (s *Session) keyValue(request ValueRequest) (KeyValue, error) {
	server, err := s.serverFor(request.KeysWindow)
	if err != nil {
		return KeyValue{}, err
	}
	name, err := hex.DecodeString(request.ID)
	v := KeyValue{Name: printName(string(name), maxName)}
	key, found := server.Keyspace(request.DB).Find(string(name))
	if !found {
		return v, err
	}
	from, to := request.within(key.Value.Len())
	v.Type, v.Length, v.From, v.Elements = key.Value.Type().String(), key.Value.Len(), from, elements(key.Value, from, to)
	switch value := key.Value.(type) {
	case *store.String:
		v.Text = quoteStart(value.View(), maxText)
	case *store.Stream:
		for group := range value.Groups() {
			if len(v.Groups) == previewed {
				break
			}
			v.Groups = append(v.Groups, StreamGroup{printName(group.Name, maxName), group.ConsumerCount(), group.Pending.Len()})
		}
	}
	return v, nil
}

func elements(value store.Value, from, to int) (all []KeyElement) {
	if stream, ok := value.(*store.Stream); ok {
		return streamElements(stream, from, to)
	}
	for i := from; i < to; i++ {
		var e KeyElement
		switch value := value.(type) {
		case *store.List:
			e = KeyElement{Label: strconv.Itoa(i), Text: value.At(i)}
		case *store.Set:
			e = KeyElement{Text: value.At(i)}
		case *store.Hash:
			name, field := value.At(i)
			e = KeyElement{Label: printName(name, maxElement), Text: field.Text(), ExpiresAt: field.Deadline()}
		case *store.SortedSet:
			member := value.At(i)
			e = KeyElement{Label: string(resp.AppendDouble(nil, member.Score)), Text: member.Member}
		default:
			return nil
		}
		e.Text = quoteStart(e.Text, maxElement)
		all = append(all, e)
	}
	return all
}

func streamElements(stream *store.Stream, from, to int) (all []KeyElement) {
	position := 0
	for entry := range stream.Range(store.StreamID{}, store.MaxStreamID(), false) {
		if position++; position > to {
			break
		}
		if position > from {
			all = append(all, KeyElement{Label: entry.ID.String(), Text: printWords(entry.Fields)})
		}
	}
	return all
}

// preview prints the start of a value on one line. For a stream that is its latest entry.
func preview(value store.Value) string {
	switch value := value.(type) {
	case *store.String:
		if _, ok := store.AsHyperLogLog(value); ok {
			return "HyperLogLog"
		}
		return quoteStart(value.View(), maxElement)
	case *store.Stream:
		if value.Len() == 0 {
			return ""
		}
		return printWords(value.Last().Fields)
	}
	var parts []string
	for _, e := range elements(value, 0, min(value.Len(), previewed)) {
		switch value.Type() {
		case store.HashType:
			e.Text = e.Label + ": " + e.Text
		case store.SortedSetType:
			e.Text += " " + e.Label
		default:
		}
		parts = append(parts, e.Text)
	}
	if value.Len() > previewed {
		parts = append(parts, "…")
	}
	return strings.Join(parts, ", ")
}

func quoteStart(text string, limit int) string {
	if len(text) > limit {
		return resp.Quote(timeline.Clip(text, limit)) + "…"
	}
	return resp.Quote(text)
}
