package session

type scriptsState struct{}

func scriptsMethods() methods { return nil }
