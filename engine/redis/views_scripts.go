package redis

// A ScriptView is a script in the cache.
type ScriptView struct{ SHA, Source string }

// Scripts returns the cached scripts.
func (s *Server) Scripts() (views []ScriptView) {
	for _, item := range s.scripting.scripts.Items() {
		views = append(views, ScriptView{item.Key, item.Value})
	}
	return views
}
