package session

// What the page's shells and pub/sub panes do. Each is a client, known by its name, which uses that
// name's open connection, whoever made it, or else opens one. What they show is in shell_views.go.

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"redlane/engine/journal"
	"redlane/engine/phrase"
	"redlane/engine/redis"
	"redlane/engine/resp"
	"redlane/engine/scenario"
)

// maxLines is the most commands that one paste may make, repetitions included.
const maxLines = 100_000

type shellState struct {
	links   map[string]*link
	scripts map[string]string // the user's own, which hide those of the journal
}

// A link is what a client has done that, in a room, the engine may not have heard of yet.
type link struct {
	conn       journal.ConnID
	unanswered int
	resp3      bool
	hungUp     bool
}

func shellMethods() methods {
	return methods{
		"shell.read":       handle((*Session).readLines),
		"shell.send":       handle((*Session).sendLines),
		"shell.waiting":    handle((*Session).shellWaiting),
		"shell.disconnect": handle((*Session).hangUpShell),
		"shell.interrupt":  handle((*Session).interruptShell),
		"shell.rename":     handle((*Session).renameShell),
		"shell.setScripts": handle((*Session).setScripts),
		"shell.scripts":    handle((*Session).namedScripts),
		"shell.overview":   handle((*Session).overview),
		"shell.output":     handle((*Session).shellOutput),
		"shell.assist":     handle((*Session).assist),
		"shell.help":       handle((*Session).help),
		"pubsub.send":      handle((*Session).sendFromPane),
	}
}

func (state *shellState) countReplies(spans []redis.Span) {
	for _, span := range spans {
		for name, l := range state.links {
			if l.conn == span.Conn && span.Kind == redis.Closed {
				delete(state.links, name)
			} else if l.conn == span.Conn && span.Kind == redis.Reply {
				l.unanswered = max(l.unanswered-1, 0)
			}
		}
	}
}

// openLink returns the link of a client that has a connection.
func (s *Session) openLink(client string) *link {
	lane, _ := s.Timeline().Lane(client)
	if l := s.shell.links[client]; l != nil && (l.conn == lane.Conn || s.orderer != nil) {
		if l.hungUp || !s.Owns(l.conn) {
			return nil
		}
		return l
	}
	if view, open := s.replica.Server().Conn(lane.Conn); open && s.Owns(lane.Conn) {
		return s.shell.setLink(client, &link{conn: lane.Conn, resp3: view.Protocol == 3})
	}
	return nil
}

func (state *shellState) setLink(client string, l *link) *link {
	if state.links == nil {
		state.links = map[string]*link{}
	}
	state.links[client] = l
	return l
}

// dial returns a client's link, after connecting if need be. As redis-cli does, it then selects the database that it had.
func (s *Session) dial(client string) (*link, error) {
	if l := s.openLink(client); l != nil {
		return l, nil
	}
	lane, _ := s.Timeline().Lane(client)
	conn, err := s.Connect(client)
	if err != nil {
		return nil, err
	}
	l := s.shell.setLink(client, &link{conn: conn})
	if lane.DB != 0 {
		err = s.sendOn(l, "SELECT", strconv.Itoa(lane.DB))
	}
	return l, err
}

func (s *Session) sendOn(l *link, args ...string) error {
	l.unanswered++
	err := s.Submit(journal.Entry{Kind: journal.Send, Conn: l.conn, Data: resp.Command(args...)})
	if err != nil {
		l.unanswered--
	}
	return err
}

func (s *Session) noteOn(conn journal.ConnID, verb, arg, body string) error {
	return s.Submit(journal.Entry{Kind: journal.Note, Conn: conn, Data: journal.NoteText(verb, arg, body)})
}

// ReadRequest holds what was typed or pasted.
type ReadRequest struct {
	Text string `json:"text"`
}

// A Line is one command of what was typed.
type Line struct {
	Client  string         `json:"client"`          // the name in its prompt
	Text    string         `json:"text"`            // without the prompt
	Command string         `json:"command"`         // what to give shell.send
	Local   string         `json:"local,omitempty"` // "help" or "clear", which the shell does itself
	Topic   string         `json:"topic,omitempty"`
	Hint    *phrase.Phrase `json:"hint,omitempty"` // may explain an error reply
}

// Reading is the commands of a text, or why it has none.
type Reading struct {
	Lines      []Line         `json:"lines,omitempty"`
	Cause      *phrase.Phrase `json:"cause,omitempty"`
	Unfinished bool           `json:"unfinished"` // a quote is open
}

func (s *Session) readLines(request ReadRequest) (Reading, error) {
	commands, err := scenario.ReadCommands(request.Text, s.findScript)
	if problem, ok := errors.AsType[*scenario.Error](err); ok {
		return Reading{Cause: problem.Cause, Unfinished: problem.Unfinished}, nil
	}
	var lines []Line
	for _, c := range commands {
		line, times := shellLine(c)
		if times > maxLines-len(lines) {
			return Reading{Cause: phrase.New("a shell runs at most {0} commands at a time", maxLines)}, nil
		}
		lines = append(lines, slices.Repeat([]Line{line}, times)...)
	}
	return Reading{Lines: lines}, err
}

// shellLine understands what redis-cli does not send as it stands, such as a count of repetitions.
func shellLine(c scenario.Command) (line Line, times int) {
	line = Line{Client: c.Client, Text: c.Text, Command: c.Text, Hint: c.Hint}
	switch word := strings.ToLower(c.Args[0]); {
	case word == "help" || word == "?":
		line.Local, line.Topic = "help", strings.Join(c.Args[1:], " ")
	case word == "clear" && len(c.Args) == 1:
		line.Local = word
	case word == "exit":
		line.Command = "QUIT"
	case len(c.Args) > 1:
		if count, err := strconv.Atoi(word); err == nil && count > 0 {
			line.Command = resp.QuoteArgs(c.Args[1:])
			return line, count
		}
	}
	return line, 1
}

// SendRequest holds commands for a client to send, each a Line's Command.
type SendRequest struct {
	Client   string   `json:"client"`
	Lines    []string `json:"lines"`
	Pipeline bool     `json:"pipeline"`
}

// Sending says how many commands were sent: all of a pipeline, and otherwise up to the first that has to wait.
type Sending struct {
	Sent    int  `json:"sent"`
	Started bool `json:"started"` // the server has taken up the last of them
}

func (s *Session) sendLines(request SendRequest) (sending Sending, err error) {
	l, err := s.dial(request.Client)
	if err == nil && request.Pipeline {
		err = s.noteOn(l.conn, journal.NotePipeline, "", "")
		defer func() { err = errors.Join(err, s.noteOn(l.conn, journal.NoteEnd, "", "")) }()
	}
	for _, line := range request.Lines {
		if err != nil || sending.Sent > 0 && !request.Pipeline && (l.unanswered > 0 || s.shell.links[request.Client] != l) {
			break
		}
		before := s.Timeline().Last()
		err = s.sendLine(l, line)
		sending = Sending{Sent: sending.Sent + 1, Started: s.Timeline().Last() > before}
	}
	return sending, err
}

// sendLine notes a named script in the journal as it is first used, so that Share can name it too.
func (s *Session) sendLine(l *link, line string) error {
	commands, err := scenario.ReadCommands(line, s.findScript)
	if err != nil {
		return err
	}
	if len(commands) != 1 {
		return phrase.New("{0} is not one command", line)
	}
	c := commands[0]
	if c.Script != "" {
		if source, _ := s.findScript(c.Script); source != s.Timeline().Scripts()[c.Script] {
			err = s.noteOn(l.conn, journal.NoteScript, c.Script, source)
		}
		if err = errors.Join(err, s.noteOn(l.conn, journal.NoteTyped, "", c.Text)); err != nil {
			return err
		}
	}
	return s.sendOn(l, c.Args...)
}

// PaneRequest is a command of a pub/sub pane. With no Args, the pane only connects.
type PaneRequest struct {
	Client string   `json:"client"`
	Args   []string `json:"args"`
}

// sendFromPane behaves as a client library does. It speaks RESP3, in which a subscriber may
// publish too, and after connecting it subscribes again to what it had.
func (s *Session) sendFromPane(request PaneRequest) (None, error) {
	lane, _ := s.Timeline().Lane(request.Client)
	reconnects := s.openLink(request.Client) == nil
	if reconnects {
		if view, open := s.replica.Server().Conn(lane.Conn); open { // the room has yet to hear that it has hung up
			lane.Channels, lane.Patterns = view.Channels, view.Patterns
		}
	}
	l, err := s.dial(request.Client)
	send := func(needed bool, args ...string) {
		if needed && err == nil {
			err = s.sendOn(l, args...)
		}
	}
	if err == nil && !l.resp3 {
		send(true, "HELLO", "3")
		l.resp3 = err == nil
	}
	send(reconnects && len(lane.Channels) > 0, append([]string{"SUBSCRIBE"}, lane.Channels...)...)
	send(reconnects && len(lane.Patterns) > 0, append([]string{"PSUBSCRIBE"}, lane.Patterns...)...)
	args := request.Args
	if len(args) == 2 && strings.HasSuffix(args[0], "UNSUBSCRIBE") {
		args[1] = unprint(args[1])
	}
	send(len(args) > 0, args...)
	return None{}, err
}

// ClientRequest names a client.
type ClientRequest struct {
	Client string `json:"client"`
	// Drop makes a disconnection a fault, rather than the client's own leaving.
	Drop bool `json:"drop,omitempty"`
}

func (s *Session) shellWaiting(request ClientRequest) (bool, error) {
	l := s.openLink(request.Client)
	if l == nil {
		return false, nil
	}
	view, _ := s.replica.Server().Conn(l.conn)
	return l.unanswered > 0 || view.Waiting, nil
}

func (s *Session) hangUpShell(request ClientRequest) (None, error) {
	l := s.openLink(request.Client)
	if l == nil {
		return None{}, nil
	}
	if request.Drop {
		if err := s.noteOn(l.conn, journal.NoteDrop, "", ""); err != nil {
			return None{}, err
		}
	}
	err := s.Submit(journal.Entry{Kind: journal.Disconnect, Conn: l.conn})
	l.hungUp = err == nil
	return None{}, err
}

// interruptShell is Ctrl-C. As in redis-cli, leaving a wait, a subscription or MONITOR costs the connection.
func (s *Session) interruptShell(request ClientRequest) (None, error) {
	if l := s.openLink(request.Client); l != nil {
		view, _ := s.replica.Server().Conn(l.conn)
		if l.unanswered > 0 || view.Waiting || view.Monitoring || isSubscribed(view) {
			return s.hangUpShell(request)
		}
	}
	return None{}, nil
}

// RenameRequest gives a client another name.
type RenameRequest struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func (s *Session) renameShell(request RenameRequest) (None, error) {
	if !scenario.IsName(request.To) {
		return None{}, phrase.New("A name may have only letters, digits, _ and -.")
	}
	if s.openLink(request.To) != nil {
		return None{}, phrase.New("{0} is already connected.", request.To)
	}
	lane, known := s.Timeline().Lane(request.From)
	if !known || !s.Owns(lane.Conn) {
		return None{}, nil
	}
	if err := s.noteOn(lane.Conn, journal.NoteRename, request.To, ""); err != nil {
		return None{}, err
	}
	if l := s.shell.links[request.From]; l != nil {
		delete(s.shell.links, request.From)
		s.shell.setLink(request.To, l)
	}
	return None{}, nil
}

func (s *Session) setScripts(scripts map[string]string) (None, error) {
	s.shell.scripts = scripts
	s.Changed()
	return None{}, nil
}

func (s *Session) namedScripts(None) (map[string]string, error) {
	all := maps.Clone(s.Timeline().Scripts())
	maps.Copy(all, s.shell.scripts)
	return all, nil
}

func (s *Session) findScript(name string) (source string, ok bool) {
	if source, ok = s.shell.scripts[name]; !ok {
		source, ok = s.Timeline().Scripts()[name]
	}
	return source, ok
}
