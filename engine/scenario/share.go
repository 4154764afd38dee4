package scenario

// Share writes a journal as a scenario. It replays the journal to learn which entries took effect
// and writes a step for each. Then it plays that file, which fills in the replies and shows
// whether the file really does what the journal did.

import (
	"hash/fnv"
	"slices"
	"strings"

	"redlane/engine/journal"
	"redlane/engine/redis"
)

// A History is what Share writes down.
type History struct {
	// Base is the state before the entries, which Share leaves as it is. Nil means a new server.
	Base    *redis.Server
	Entries []journal.Entry
	// Intro is the Markdown that the file begins with.
	Intro string
	// RebuiltNote is the sentence that explains the commands which stand for Base.
	RebuiltNote string
	// Tidy leaves out the clock's start, the seed and the pauses between commands, unless that changes a reply.
	Tidy bool
}

// Shared is a history as a scenario.
type Shared struct {
	Source string `json:"source"`
	// Commands counts what the history's clients sent.
	Commands int `json:"commands"`
	// Exact says that the file gives the replies that the history gave.
	Exact bool `json:"exact"`
	// TidyRefused says that History.Tidy was not followed.
	TidyRefused bool `json:"tidyRefused"`
	// Rebuilt says that the file begins with commands that rebuild History.Base.
	Rebuilt bool `json:"rebuilt"`
}

// Share writes a history as a scenario, with the replies that it gives.
func Share(h History) (Shared, error) {
	recording, err := record(h)
	if err != nil {
		return Shared{}, err
	}
	if h.Tidy && !recording.needsTiming {
		if shared, err := recording.write(h, true); err != nil || shared.Exact {
			return shared, err
		}
	}
	shared, err := recording.write(h, false)
	if err != nil || shared.Exact || h.Base == nil || h.Base.Now() != 0 {
		return shared, err
	}
	// A room starts with less memory than a scenario does, which the file says only if a reply shows it.
	if limit := h.Base.Config("maxmemory"); limit != decimal(redis.DefaultMaxMemory) {
		recording.limitMemory(limit)
		return recording.write(h, false)
	}
	return shared, nil
}

func (r *recording) write(h History, tidy bool) (Shared, error) {
	var text strings.Builder
	if intro := strings.TrimSpace(h.Intro); intro != "" {
		text.WriteString(intro + "\n\n")
	}
	r.scripts.write(&text)
	setUp := r.header
	if r.rebuilt {
		text.WriteString(h.RebuiltNote + "\n\n")
		writeTranscript(&text, r.header, tidy)
		text.WriteString("\n")
		setUp = nil
	}
	firstLine := len(splitLines(text.String())) + 1
	if !tidy {
		firstLine += len(setUp)
	}
	writeTranscript(&text, slices.Concat(setUp, r.lines), tidy)

	file, err := Parse(text.String())
	if err != nil {
		return Shared{}, err
	}
	host := &ownHost{server: redis.New(redis.Options{})}
	defer host.server.Close()
	replies := fnv.New64a()
	player := Player{Target: NewEngineOn(host, Start, nil)}
	results := make([]Result, len(file.Steps))
	for i := range file.Steps {
		if file.Steps[i].Line > firstLine {
			host.replies = replies
		}
		if results[i], err = player.Step(&file.Steps[i]); err != nil {
			return Shared{}, err
		}
	}
	return Shared{
		Source: file.Update(results), Commands: r.commands,
		Exact: replies.Sum64() == r.replies, TidyRefused: h.Tidy && !tidy, Rebuilt: r.rebuilt,
	}, nil
}

// A line is a step or a comment of the transcript.
type line struct {
	text   string
	timing bool // it only keeps times, client IDs and random picks as they were
}

func writeTranscript(text *strings.Builder, lines []line, tidy bool) {
	text.WriteString("```redis\n")
	for _, l := range lines {
		if !tidy || !l.timing {
			text.WriteString(l.text)
			text.WriteByte('\n')
		}
	}
	text.WriteString("```\n")
}
