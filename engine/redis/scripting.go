package redis

import "redlane/engine/store"

const sliceMilliseconds = 20

type scripting struct {
	scripts   store.Dict[string]
	libraries store.Dict[string]
	running   *scriptRun
}

type scriptRun struct {
	caller      *conn
	busy, wrote bool
}

// ScriptStatus says whether a long script is between two slices.
type ScriptStatus struct {
	Running bool
	Busy    bool // it has passed busy-reply-threshold
	Wrote   bool // so it cannot be killed
}

// Script returns the state of the script that is running, if any.
func (s *Server) Script() ScriptStatus {
	if run := s.scripting.running; run != nil {
		return ScriptStatus{true, run.busy, run.wrote}
	}
	return ScriptStatus{}
}

func (s *scripting) runsFor(c *conn) bool                     { return s.running != nil && s.running.caller == c }
func (s *scripting) close()                                   {}
func (s *scripting) declaresNoWrites(*command, []string) bool { return false }
func (s *Server) continueScript()                             {}
func (s *Server) abandonScript()                              {}
func (s *Server) codeScripts(*codec)                          {}
func (s *Server) codeLibraries(*codec)                        {}
func (*scriptRun) busyError() error                           { return failure("BUSY") }
