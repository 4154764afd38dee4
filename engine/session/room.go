package session

type roomState struct{}

func roomMethods() methods { return nil }
