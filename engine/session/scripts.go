package session

// What the script editor asks. It runs and loads scripts through a shell, as the user could.

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"redlane/engine/lua"
	"redlane/engine/redis"
	"redlane/engine/scenario"
	"redlane/engine/timeline"
)

// maxShownSteps is how many of a script's commands and log lines the editor lists.
const maxShownSteps = 200

func scriptsMethods() methods {
	return methods{
		"scripts.inspect":  handle((*Session).inspectScript),
		"scripts.commands": handle((*Session).scriptCommands),
		"scripts.readFile": handle((*Session).readScriptFile),
	}
}

// ScriptRequest names a script, and the client that runs it.
type ScriptRequest struct {
	Name   string `json:"name"`
	Client string `json:"client"`
}

// A ScriptReport is what is known of a script.
type ScriptReport struct {
	SHA    string `json:"sha"`
	Cached bool   `json:"cached"`
	// Line and Fault are its error of syntax or, if it is unchanged since, that of its latest run.
	Line  int    `json:"line"`
	Fault string `json:"fault"`
	// Run is the client's latest run: the command, what the script ran and logged, and any late answer.
	Run []timeline.Step `json:"run,omitempty"`
}

func (s *Session) inspectScript(request ScriptRequest) (ScriptReport, error) {
	source, _ := s.findScript(request.Name)
	report := ScriptReport{SHA: redis.SHA1(source), Run: s.latestRun(request)}
	report.Cached = slices.ContainsFunc(s.replica.Server().Scripts(), func(v redis.ScriptView) bool { return v.SHA == report.SHA })
	if !report.Cached { // otherwise it has compiled before
		_, err := redis.CompileScript(source)
		if fault, ok := errors.AsType[*lua.SyntaxError](err); ok {
			report.Line, report.Fault = fault.Line, fault.Message
		} else if err != nil {
			report.Line, report.Fault = 1, err.Error()
		}
	}
	for _, step := range report.Run {
		if text, place, found := strings.Cut(step.Reply, " script: "+report.SHA+", on @user_script:"); found && step.Failed {
			report.Line, _ = strconv.Atoi(strings.TrimSuffix(place, "."))
			report.Fault = strings.TrimPrefix(text, "(error) ")
		}
	}
	return report, nil
}

func (s *Session) latestRun(request ScriptRequest) []timeline.Step {
	history := s.Timeline()
	shown, _ := history.Shell(request.Client, timeline.Range{ToEntry: math.MaxInt, Count: maxShownSteps})
	for i, step := range slices.Backward(shown) {
		if step.Kind != timeline.Command || !strings.HasPrefix(step.Text+" ", "--eval "+request.Name+" ") {
			continue
		}
		run := []timeline.Step{step}
		for _, inner := range history.Window(timeline.Filter{}, history.Position(timeline.Filter{}, step.ID+1), maxShownSteps).Steps {
			if inner.Script == step.ID && inner.Nested {
				run = append(run, inner)
			}
		}
		if rest := shown[i+1:]; len(rest) > 0 && rest[0].Answers == step.ID {
			run = append(run, rest[0])
		}
		return run
	}
	return nil
}

func (s *Session) scriptCommands(None) (commands []CommandHelp, _ error) {
	for _, c := range redis.Commands() {
		if c.InScripts && !c.Container && !strings.Contains(c.Name, " ") {
			commands = append(commands, CommandHelp{c.Name, c.Syntax, c.Summary, c.Group})
		}
	}
	return commands, nil
}

// ScriptFile holds a file's bytes.
type ScriptFile struct {
	Base64 []byte `json:"base64"`
}

// readScriptFile drops what an editor on Windows adds. Lua would refuse a byte-order mark.
func (s *Session) readScriptFile(file ScriptFile) (string, error) {
	source := string(file.Base64)
	if problem := scenario.CheckEncoding(source); problem != nil {
		return "", problem.Cause
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(source, "\ufeff")), nil
}
