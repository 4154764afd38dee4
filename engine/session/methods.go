package session

// The method table. A feature's file lists its methods, and the build generates their TypeScript
// types from the Go types of each request and answer.

import (
	"encoding/json"
	"errors"
	"maps"

	"redlane/engine/phrase"
)

// None is the request or answer of a method that has none.
type None struct{}

// A Method is a row of the table. Request and Answer are nil pointers to its types.
type Method struct {
	Request, Answer any
	call            func(s *Session, request []byte) (any, error)
}

type methods = map[string]Method

// Methods returns the whole table.
func Methods() map[string]Method {
	all := coreMethods()
	for _, feature := range []methods{
		shellMethods(), keysMethods(), timelineMethods(), scenarioMethods(),
		raceMethods(), roomMethods(), scriptsMethods(), lessonMethods(),
	} {
		maps.Copy(all, feature)
	}
	return all
}

func handle[Request, Answer any](f func(*Session, Request) (Answer, error)) Method {
	return Method{
		Request: (*Request)(nil),
		Answer:  (*Answer)(nil),
		call: func(s *Session, encoded []byte) (any, error) {
			var request Request
			if err := json.Unmarshal(encoded, &request); err != nil {
				return nil, err
			}
			return f(s, request)
		},
	}
}

// Ask calls a method with a request in JSON, and returns its answer in JSON.
func (s *Session) Ask(name string, request []byte) (answer []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			answer, err = nil, phrase.New("the engine failed ({0})", cause)
		}
	}()
	if s.methods == nil {
		s.methods = Methods()
	}
	method, ok := s.methods[name]
	if !ok {
		return nil, phrase.New("the engine has no method {0}", name)
	}
	result, err := method.call(s, request)
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}

// AsPhrase returns the phrase that an error holds, or else its text as one.
func AsPhrase(err error) *phrase.Phrase {
	if p, ok := errors.AsType[*phrase.Phrase](err); ok {
		return p
	}
	return phrase.New("{0}", err)
}
