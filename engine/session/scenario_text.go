package session

// The methods that read and write scenarios without playing them into the session.

import (
	"cmp"
	"encoding/base64"
	"errors"
	"strings"

	"redlane/engine/journal"
	"redlane/engine/lesson"
	"redlane/engine/lua"
	"redlane/engine/phrase"
	"redlane/engine/redis"
	"redlane/engine/scenario"
)

// How much of a scenario the page is given to show. The editor has all of it.
const (
	maxShownClients    = 6
	maxShownReplyLines = 40
	maxShownLineBytes  = 2000
)

// ScenarioText is a scenario's Markdown.
type ScenarioText struct {
	Source string `json:"source"`
}

// A ScenarioOutline is a scenario without its steps, which may be many.
type ScenarioOutline struct {
	Title   string          `json:"title"`
	Blocks  []ScenarioBlock `json:"blocks,omitempty"`
	Clients []string        `json:"clients,omitempty"`
	Steps   int             `json:"steps"`
}

// A ScenarioBlock is a scenario.Block. A transcript's steps are those from From up to To.
type ScenarioBlock struct {
	Index int      `json:"index"`
	Kind  string   `json:"kind"`
	Words []string `json:"words,omitempty"`
	Line  int      `json:"line"`
	Body  string   `json:"body"`
	From  int      `json:"from"`
	To    int      `json:"to"`
}

func outlineOf(file *scenario.File) ScenarioOutline {
	outline := ScenarioOutline{Title: file.Title(), Clients: file.Clients(maxShownClients)}
	for i, b := range file.Blocks {
		from := outline.Steps
		outline.Steps += len(b.Steps)
		outline.Blocks = append(outline.Blocks, ScenarioBlock{i, string(b.Kind), b.Words, b.Line, b.Body, from, outline.Steps})
	}
	return outline
}

// ScenarioRange names the steps from From up to To.
type ScenarioRange struct {
	From int `json:"from"`
	To   int `json:"to"`
}

func (r ScenarioRange) within(file *scenario.File) (from, to int) {
	to = min(max(r.To, 0), len(file.Steps))
	return min(max(r.From, 0), to), to
}

// A ScenarioStep is a step as the page shows it.
type ScenarioStep struct {
	Index    int      `json:"index"`
	Client   string   `json:"client,omitempty"` // of a command
	Text     string   `json:"text"`
	Comments []string `json:"comments,omitempty"`
	// Lines is what the file expects. Once the step is played, it is what happened.
	Lines []string `json:"lines,omitempty"`
	// Differs says that the file expects something else, which is then in Expected.
	Differs  bool           `json:"differs,omitempty"`
	Expected []string       `json:"expected,omitempty"`
	Hint     *phrase.Phrase `json:"hint,omitempty"`
}

// scenarioSteps leaves out the steps that only keep the timing.
func (s *Session) scenarioSteps(request ScenarioRange) ([]ScenarioStep, error) {
	file, err := s.loadedScenario()
	if err != nil {
		return nil, err
	}
	progress, _ := s.scenarioProgress(None{})
	var shown []ScenarioStep
	for i, to := request.within(file); i < to; i++ {
		step := &file.Steps[i]
		view := ScenarioStep{Index: i, Text: clipLine(step.Text), Comments: clipLines(step.Comments), Lines: clipLines(step.Expected.Lines())}
		if step.Kind == scenario.Send {
			view.Client = step.Client
		}
		if i < progress.Position && s.scenario.played[i].result != nil {
			result := s.scenario.played[i].result
			if result.Differs {
				view.Differs, view.Expected = true, view.Lines
			}
			view.Lines, view.Hint = clipLines(result.Actual.Lines()), result.Hint
		}
		if !step.IsTiming() || view.Lines != nil || view.Comments != nil {
			shown = append(shown, view)
		}
	}
	return shown, nil
}

func clipLines(lines []string) (shown []string) {
	for i, line := range lines {
		if i == maxShownReplyLines {
			return append(shown, "…")
		}
		shown = append(shown, clipLine(scenario.Unescape(line)))
	}
	return shown
}

func clipLine(line string) string {
	if len(line) <= maxShownLineBytes {
		return line
	}
	return strings.ToValidUTF8(line[:maxShownLineBytes], "") + "…"
}

// ScenarioBody is new text for one of the loaded scenario's fenced blocks.
type ScenarioBody struct {
	Block int    `json:"block"`
	Body  string `json:"body"`
}

func (s *Session) scenarioWithBody(request ScenarioBody) (string, error) {
	file, err := s.loadedScenario()
	if err != nil {
		return "", err
	}
	return file.WithBody(&file.Blocks[request.Block], request.Body), nil
}

// A ScenarioCheck says what a text is, or what is wrong with it.
type ScenarioCheck struct {
	Title   string           `json:"title"`
	Race    bool             `json:"race"`
	Lesson  bool             `json:"lesson"`
	Problem *ScenarioProblem `json:"problem,omitempty"`
	// Lua is the first syntax error in a Lua block. The text opens all the same, as a
	// scenario may well show what Redis says to a broken script.
	Lua *ScenarioProblem `json:"lua,omitempty"`
}

// A ScenarioProblem is a scenario.Error.
type ScenarioProblem struct {
	Line  int            `json:"line"`
	Cause *phrase.Phrase `json:"cause"`
}

func (*Session) checkScenario(request ScenarioText) (ScenarioCheck, error) {
	var check ScenarioCheck
	file, err := scenario.Parse(request.Source)
	if err == nil {
		check.Title, check.Race, check.Lesson = file.Title(), file.Has(scenario.Client), lesson.Is(file)
		if err = file.Runnable(); check.Lesson {
			_, err = lesson.Parse(request.Source)
		}
		check.Lua = luaProblem(file)
	}
	if fault, ok := errors.AsType[*scenario.Error](err); ok {
		check.Problem = &ScenarioProblem{fault.Line, fault.Cause}
	}
	return check, nil
}

func luaProblem(file *scenario.File) *ScenarioProblem {
	for _, b := range file.Blocks {
		if !strings.HasPrefix(string(b.Kind), "lua ") {
			continue
		}
		_, err := redis.CompileScript(b.Body)
		if fault, ok := errors.AsType[*lua.SyntaxError](err); ok {
			cause := cmp.Or(b.StrayCharacter(fault.Line, fault.Message), phrase.New("Lua syntax error: {0}", fault.Message))
			return &ScenarioProblem{min(b.Line+fault.Line, b.End-1), cause}
		}
	}
	return nil
}

// updateScenario returns the text with the replies that a new engine gives.
func (*Session) updateScenario(request ScenarioText) (string, error) {
	file, err := scenario.Parse(request.Source)
	if err != nil {
		return "", err
	}
	l, err := lesson.Parse(request.Source)
	if err != nil {
		return "", err
	}
	var results []scenario.Result
	for _, part := range l.Transcripts() {
		engine := scenario.NewEngine()
		played, err := scenario.Play(part, engine)
		if engine.Close(); err != nil {
			return "", err
		}
		results = append(results, played...)
	}
	return file.Update(results), nil
}

// An OpenedScenario is the text of a file or link. Bytes that are not text would not survive
// the way to the page, so they give a Problem and no Source.
type OpenedScenario struct {
	Source  string           `json:"source"`
	Problem *ScenarioProblem `json:"problem,omitempty"`
}

func openedScenario(source string) OpenedScenario {
	if fault := scenario.CheckEncoding(source); fault != nil {
		return OpenedScenario{Problem: &ScenarioProblem{fault.Line, fault.Cause}}
	}
	return OpenedScenario{Source: source}
}

// ScenarioFile is a file's bytes.
type ScenarioFile struct {
	Base64 string `json:"base64"`
}

func (*Session) readScenarioFile(request ScenarioFile) (OpenedScenario, error) {
	data, err := base64.StdEncoding.DecodeString(request.Base64)
	return openedScenario(string(data)), err
}

// ScenarioLink is an address, or its fragment.
type ScenarioLink struct {
	Link string `json:"link"`
}

func (*Session) openScenarioLink(request ScenarioLink) (OpenedScenario, error) {
	source, err := scenario.OpenLink(request.Link)
	return openedScenario(source), err
}

// linkScenario returns the fragment of a link, from its "#" on.
func (*Session) linkScenario(request ScenarioText) (string, error) {
	return scenario.Link(request.Source)
}

// ShareRequest holds the options of scenario.History.
type ShareRequest struct {
	Tidy        bool   `json:"tidy"`
	RebuiltNote string `json:"rebuiltNote"`
}

// shareHistory writes all that the session remembers as a scenario.
func (s *Session) shareHistory(request ShareRequest) (scenario.Shared, error) {
	first, next := s.replica.First(), s.replica.Next()
	base, err := s.replica.At(first)
	if err != nil {
		return scenario.Shared{}, err
	}
	defer base.Close()
	entries := make([]journal.Entry, 0, next-first)
	for _, e := range s.replica.Entries(first, next) {
		entries = append(entries, e)
	}
	return scenario.Share(scenario.History{Base: base, Entries: entries, RebuiltNote: request.RebuiltNote, Tidy: request.Tidy})
}
