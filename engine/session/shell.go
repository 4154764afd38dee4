package session

type shellState struct{}

func shellMethods() methods { return nil }
