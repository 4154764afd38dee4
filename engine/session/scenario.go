package session

type scenarioState struct{}

func scenarioMethods() methods { return nil }
