package session

// The key panel's views of the server, now or at a past step. Each answer is one window of a list,
// with every text cut short, so its size does not depend on the data's.

import (
	"encoding/hex"
	"slices"
	"strings"

	"redlane/engine/phrase"
	"redlane/engine/redis"
	"redlane/engine/resp"
	"redlane/engine/timeline"
)

const (
	// Up to so many keys are listed by name. More stay in the engine's order, as sorting them at every change would delay commands.
	maxSorted = 2000
	// How many bytes are shown of a name, of an element, and of a whole string or script.
	maxName    = 256
	maxElement = 200
	maxText    = 64 << 10
	// How many channels or scripts are listed.
	maxOthers = 200
)

func keysMethods() methods {
	return methods{
		"keys.list":     handle((*Session).listKeys),
		"keys.value":    handle((*Session).keyValue),
		"keys.channels": handle((*Session).listChannels),
		"keys.scripts":  handle((*Session).listScripts),
	}
}

// A KeysWindow is Count rows of something in a database, from the position From.
type KeysWindow struct {
	Moment
	DB    int `json:"db"`
	From  int `json:"from"`
	Count int `json:"count"`
}

// within returns the window's part of a list, moved back if the list has shrunk from under it.
func (w KeysWindow) within(total int) (from, to int) {
	count := min(max(w.Count, 0), maxWindow)
	from = max(min(w.From, total-count), 0)
	return from, min(from+count, total)
}

func (s *Session) serverFor(w KeysWindow) (*redis.Server, error) {
	if w.DB < 0 || w.DB >= redis.Databases {
		return nil, phrase.New("there is no database {0}", w.DB)
	}
	return s.serverAt(w.Moment)
}

// KeysRequest asks for the keys that contain Filter, or that match it if it is a glob pattern.
type KeysRequest struct {
	KeysWindow
	Filter string `json:"filter"`
}

// A KeyList is a window on the keys.
type KeyList struct {
	Total     int      `json:"total"`
	From      int      `json:"from"`
	Rows      []KeyRow `json:"rows,omitempty"`
	Databases []int    `json:"databases,omitempty"` // those that hold keys
}

// A KeyRow is a key in brief.
type KeyRow struct {
	ID        string `json:"id"` // the start of its name in hexadecimal, as a name need not be text
	Name      string `json:"name"`
	Type      string `json:"type"`
	Length    int    `json:"length"`
	Preview   string `json:"preview"`
	ExpiresAt int64  `json:"expiresAt"`
}

func (s *Session) listKeys(request KeysRequest) (list KeyList, _ error) {
	server, err := s.serverFor(request.KeysWindow)
	if err != nil {
		return list, err
	}
	for db := range redis.Databases {
		if server.Keyspace(db).Len() > 0 {
			list.Databases = append(list.Databases, db)
		}
	}
	keys := server.Keyspace(request.DB)
	total, at := keys.Len(), keys.At
	if request.Filter != "" || total <= maxSorted {
		picked := pickKeys(keys, request.Filter)
		total, at = len(picked), func(i int) redis.KeyView { return keys.At(picked[i]) }
	}
	from, to := request.within(total)
	list.Total, list.From = total, from
	for i := from; i < to; i++ {
		key := at(i)
		list.Rows = append(list.Rows, KeyRow{
			ID: keyID(key.Name), Name: printName(key.Name, maxName), ExpiresAt: key.ExpireAt,
			Type: key.Value.Type().String(), Length: key.Value.Len(), Preview: preview(key.Value),
		})
	}
	return list, nil
}

// pickKeys returns the positions of the keys that a filter lets through.
func pickKeys(keys redis.Keyspace, filter string) (picked []int) {
	var globber redis.Globber
	isPattern := strings.ContainsAny(filter, "*?[")
	for i := range keys.Len() {
		if name := keys.At(i).Name; strings.Contains(name, filter) || isPattern && globber.Match(filter, name) {
			picked = append(picked, i)
		}
	}
	if len(picked) <= maxSorted {
		slices.SortFunc(picked, func(a, b int) int { return strings.Compare(keys.At(a).Name, keys.At(b).Name) })
	}
	return picked
}

func keyID(name string) string { return hex.EncodeToString([]byte(name[:min(len(name), maxText)])) }

// printName prints a name as it would be typed, cut short at limit bytes.
func printName(name string, limit int) string {
	if len(name) > limit {
		return resp.QuoteArg(timeline.Clip(name, limit)) + "…"
	}
	return resp.QuoteArg(name)
}

// printWords prints the start of a command, or of a stream entry's fields.
func printWords(words []string) string {
	var line []string
	size := 0
	for _, word := range words {
		if size > maxElement {
			return strings.Join(line, " ") + " …"
		}
		line, size = append(line, printName(word, maxElement)), size+len(word)+1
	}
	return strings.Join(line, " ")
}

// A ChannelList holds the first of the channels and patterns that have subscribers.
type ChannelList struct {
	Total    int          `json:"total"`
	Channels []ChannelRow `json:"channels,omitempty"`
}

// A ChannelRow names the first of a channel's Count subscribers.
type ChannelRow struct {
	Name        string   `json:"name"`
	Kind        string   `json:"kind"` // channel, pattern or shard
	Count       int      `json:"count"`
	Subscribers []string `json:"subscribers,omitempty"`
}

func (s *Session) listChannels(at Moment) (list ChannelList, _ error) {
	server, err := s.serverAt(at)
	if err != nil {
		return list, err
	}
	channels := server.Channels()
	list.Total = len(channels)
	for _, channel := range channels[:min(len(channels), maxOthers)] {
		row := ChannelRow{Name: printName(channel.Name, maxName), Kind: "channel", Count: len(channel.Subscribers)}
		if channel.Pattern {
			row.Kind = "pattern"
		} else if channel.Shard {
			row.Kind = "shard"
		}
		for _, conn := range channel.Subscribers[:min(row.Count, maxListed)] {
			row.Subscribers = append(row.Subscribers, s.Timeline().LaneOf(conn).Name)
		}
		list.Channels = append(list.Channels, row)
	}
	return list, nil
}

// A LoadedScriptList holds the latest of the scripts in the server's cache.
type LoadedScriptList struct {
	Total   int            `json:"total"`
	Scripts []LoadedScript `json:"scripts,omitempty"`
}

// A LoadedScript has a Name if its source is that of a named script.
type LoadedScript struct {
	SHA    string `json:"sha"`
	Name   string `json:"name"`
	Source string `json:"source"`
}

func (s *Session) listScripts(at Moment) (list LoadedScriptList, _ error) {
	server, err := s.serverAt(at)
	if err != nil {
		return list, err
	}
	names := map[string]string{}
	named, _ := s.namedScripts(None{})
	for name, source := range named {
		names[source] = max(names[source], name)
	}
	scripts := server.Scripts()
	list.Total = len(scripts)
	for _, script := range scripts[max(len(scripts)-maxOthers, 0):] {
		list.Scripts = append(list.Scripts, LoadedScript{script.SHA, names[script.Source], timeline.Clip(script.Source, maxText/16)})
	}
	return list, nil
}
