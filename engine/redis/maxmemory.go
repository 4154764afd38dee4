package redis

// Memory is the engine's own count of the data, not the heap's size, so that a
// command is refused at the same moment in every tab.

func (s *Server) outOfMemory() bool { return s.used > s.config.memoryLimit }

// ceiling is the limit that holds even where maxmemory does not: when it is 0,
// and within a transaction or script that has begun to write.
func (o Options) ceiling() int64 { return 2 * o.MaxMemory }

func (s *Server) refuseAtCeiling(cmd *command) error {
	if cmd.flags&(denyOOM|grows) != 0 && s.used > s.options.ceiling() {
		return errOutOfMemory
	}
	return nil
}

// reserve refuses a command that is about to allocate far more than it was sent.
// Small growth may overshoot maxmemory, as in Redis.
func (c *call) reserve(bytes int64) error {
	if s := c.server; bytes > 1<<20 && bytes > s.config.memoryLimit-s.used {
		return errOutOfMemory
	}
	return nil
}
