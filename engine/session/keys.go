package session

type keysState struct{}

func keysMethods() methods { return nil }
