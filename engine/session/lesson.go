package session

type lessonState struct{}

func lessonMethods() methods { return nil }
