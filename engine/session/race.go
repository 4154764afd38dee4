package session

type raceState struct{}

func raceMethods() methods { return nil }
