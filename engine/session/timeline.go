package session

type timelineState struct{}

func timelineMethods() methods { return nil }
