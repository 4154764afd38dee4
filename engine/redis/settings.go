package redis

// The settings that CONFIG knows. They outlive a restart, as if CONFIG SET also
// wrote the configuration file.

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"redlane/engine/resp"
	"redlane/engine/store"
)

// config holds the settings' text, and typed copies of those that the engine acts on.
type config struct {
	changed map[string]string // by name; the others have their initial value
	options Options

	memoryLimit   int64 // maxmemory, or the ceiling
	maxClients    int64
	busyThreshold int64
	slowerThan    int64
	slowlogLength int64
	password      string
	events        eventClass
	appendOnly    bool
	appendFsync   string
	savePoints    []savePoint
	limits        store.Limits
}

// A savePoint asks for a snapshot once so many seconds and changes have gone by.
type savePoint struct{ seconds, changes int64 }

func (c *config) hasSavePoints() bool { return len(c.savePoints) > 0 }

// A setter checks a value, acts on it, and returns it in the form that CONFIG GET gives.
type setter func(c *config, value string) (string, error)

type setting struct {
	name, alias string
	initial     string
	set         setter // nil if immutable
}

var settings = []setting{
	{"maxmemory", "", "", setMaxMemory},
	{"maxmemory-policy", "", "noeviction", setPolicy},
	{"maxclients", "", "10000", number(1, math.MaxUint32, func(c *config) *int64 { return &c.maxClients })},
	{"requirepass", "", "", func(c *config, value string) (string, error) { c.password = value; return value, nil }},
	{"notify-keyspace-events", "", "", setEvents},
	{"busy-reply-threshold", "lua-time-limit", "5000", number(0, math.MaxInt64, func(c *config) *int64 { return &c.busyThreshold })},
	{"slowlog-log-slower-than", "", "10000", number(-1, math.MaxInt64, func(c *config) *int64 { return &c.slowerThan })},
	{"slowlog-max-len", "", "128", number(0, math.MaxInt64, func(c *config) *int64 { return &c.slowlogLength })},
	{"save", "", "3600 1 300 100 60 10000", setSavePoints},
	{"appendonly", "", "no", setAppendOnly},
	{"appendfsync", "", "everysec", setAppendFsync},

	limit("hash-max-listpack-entries", 0, math.MaxInt64, func(c *config) *int64 { return &c.limits.HashEntries }),
	limit("hash-max-listpack-value", 0, math.MaxInt64, func(c *config) *int64 { return &c.limits.HashValue }),
	limit("set-max-intset-entries", 0, math.MaxInt64, func(c *config) *int64 { return &c.limits.IntsetEntries }),
	limit("set-max-listpack-entries", 0, math.MaxInt64, func(c *config) *int64 { return &c.limits.SetEntries }),
	limit("set-max-listpack-value", 0, math.MaxInt64, func(c *config) *int64 { return &c.limits.SetValue }),
	limit("zset-max-listpack-entries", 0, math.MaxInt64, func(c *config) *int64 { return &c.limits.SortedSetEntries }),
	limit("zset-max-listpack-value", 0, math.MaxInt64, func(c *config) *int64 { return &c.limits.SortedSetValue }),
	limit("list-max-listpack-size", math.MinInt32, math.MaxInt32, func(c *config) *int64 { return &c.limits.ListSize }),
	limit("hll-sparse-max-bytes", 0, math.MaxInt64, func(c *config) *int64 { return &c.limits.SparseBytes }),
	limit("stream-node-max-entries", 0, math.MaxInt64, func(c *config) *int64 { return &c.limits.StreamNodeEntries }),
	limit("stream-node-max-bytes", 0, math.MaxInt64, func(c *config) *int64 { return &c.limits.StreamNodeBytes }),
	limit("stream-idmp-duration", 1, 86400, func(c *config) *int64 { return &c.limits.IdempotencySeconds }),
	limit("stream-idmp-maxsize", 1, 10000, func(c *config) *int64 { return &c.limits.IdempotencyIDs }),

	// These tune what redlane does not simulate, so they are kept and have no effect.
	{"hz", "", "10", number(0, math.MaxInt32, nil)},
	{"tcp-keepalive", "", "300", number(0, math.MaxInt32, nil)},
	{"maxmemory-samples", "", "5", number(1, 64, nil)},
	{"latency-monitor-threshold", "", "0", number(0, math.MaxInt64, nil)},
	{"auto-aof-rewrite-percentage", "", "100", number(0, math.MaxInt32, nil)},
	{"auto-aof-rewrite-min-size", "", "67108864", memorySize},
	{"loglevel", "", "notice", oneOf("debug", "verbose", "notice", "warning", "nothing")},
	{"protected-mode", "", "yes", yesOrNo},
	{"rdbcompression", "", "yes", yesOrNo},
	{"aof-use-rdb-preamble", "", "yes", yesOrNo},
	{"stop-writes-on-bgsave-error", "", "yes", yesOrNo},
	{"lazyfree-lazy-expire", "", "no", yesOrNo},
	{"lazyfree-lazy-user-del", "", "no", yesOrNo},
	{"lazyfree-lazy-user-flush", "", "no", yesOrNo},

	{"timeout", "", "0", onlyInitially("0")},
	{"proto-max-bulk-len", "", "536870912", onlyInitially("536870912")},
	{"databases", "", strconv.Itoa(databaseCount), nil},
	{"port", "", "6379", nil},
	{"bind", "", "127.0.0.1", nil},
	{"dir", "", "/", nil},
	{"dbfilename", "", "dump.rdb", nil},
	{"appendfilename", "", "appendonly.aof", nil},
	{"cluster-enabled", "", "no", nil},
	{"io-threads", "", "1", nil},
}

func settingNamed(name string) *setting {
	name = lowerCase(name)
	for i := range settings {
		if s := &settings[i]; s.name == name || s.alias == name && name != "" {
			return s
		}
	}
	return nil
}

var initialConfig = func() (c config) {
	for _, s := range settings {
		if s.set != nil {
			_, _ = s.set(&c, s.initial) // initial values are valid
		}
	}
	return c
}()

func (c *config) reset(options Options) {
	*c = initialConfig
	c.options, c.memoryLimit = options, options.MaxMemory
}

func (c *config) get(s *setting) string {
	if value, ok := c.changed[s.name]; ok {
		return value
	}
	if s.name == "maxmemory" {
		return strconv.FormatInt(c.options.MaxMemory, 10)
	}
	return s.initial
}

func (c *config) set(s *setting, value string) error {
	value, err := s.set(c, strings.Clone(value))
	if err != nil {
		return err
	}
	if delete(c.changed, s.name); value != c.get(s) {
		if c.changed == nil {
			c.changed = map[string]string{}
		}
		c.changed[s.name] = value
	}
	return nil
}

func number(least, most int64, field func(*config) *int64) setter {
	return func(c *config, value string) (string, error) {
		n, ok := resp.ParseInt(value)
		if !ok {
			return "", errors.New("argument couldn't be parsed into an integer")
		}
		if n < least || n > most {
			return "", errors.New("argument must be between " + strconv.FormatInt(least, 10) + " and " + strconv.FormatInt(most, 10) + " inclusive")
		}
		if field != nil {
			*field(c) = n
		}
		return value, nil
	}
}

// limit returns the setting for one of store.Limits, with its name from before Redis 7.
func limit(name string, least, most int64, field func(*config) *int64) setting {
	s := setting{name: name, set: number(least, most, field)}
	s.initial = strconv.FormatInt(*field(&config{limits: store.DefaultLimits()}), 10)
	if strings.Contains(name, "listpack") && !strings.HasPrefix(name, "set") {
		s.alias = strings.Replace(name, "listpack", "ziplist", 1)
	}
	return s
}

func oneOf(choices ...string) setter {
	return func(_ *config, value string) (string, error) {
		if value = lowerCase(value); !slices.Contains(choices, value) {
			return "", errors.New("argument(s) must be one of the following: " + strings.Join(choices, ", "))
		}
		return value, nil
	}
}

func yesOrNo(_ *config, value string) (string, error) {
	if value = lowerCase(value); value != "yes" && value != "no" {
		return "", errors.New("argument must be 'yes' or 'no'")
	}
	return value, nil
}

func onlyInitially(initial string) setter {
	return func(_ *config, value string) (string, error) {
		if value != initial {
			return "", errors.New("redlane supports only " + initial)
		}
		return value, nil
	}
}

var memoryUnits = map[string]int64{"": 1, "b": 1, "k": 1e3, "kb": 1 << 10, "m": 1e6, "mb": 1 << 20, "g": 1e9, "gb": 1 << 30}

func memorySize(_ *config, value string) (string, error) {
	unit := strings.TrimLeft(value, "0123456789")
	count, err := strconv.ParseInt("0"+strings.TrimSuffix(value, unit), 10, 64)
	size := memoryUnits[lowerCase(unit)]
	if err != nil || size == 0 || count > math.MaxInt64/size {
		return "", errors.New("argument must be a memory value")
	}
	return strconv.FormatInt(count*size, 10), nil
}

func setMaxMemory(c *config, value string) (string, error) {
	value, err := memorySize(c, value)
	if err != nil {
		return "", err
	}
	c.memoryLimit = c.options.ceiling()
	if bytes, _ := resp.ParseInt(value); bytes != 0 {
		c.memoryLimit = min(bytes, c.memoryLimit)
	}
	return value, nil
}

func setPolicy(c *config, value string) (string, error) {
	value, err := oneOf("volatile-lru", "volatile-lfu", "volatile-random", "volatile-ttl", "volatile-lrm",
		"allkeys-lru", "allkeys-lfu", "allkeys-random", "allkeys-lrm", "noeviction")(c, value)
	if err != nil {
		return "", err
	}
	return onlyInitially("noeviction")(c, value)
}

func setEvents(c *config, value string) (string, error) {
	events, ok := parseEventClasses(value)
	if !ok {
		return "", failure("Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'.")
	}
	c.events = events
	return events.letters(), nil
}

func setAppendOnly(c *config, value string) (string, error) {
	value, err := yesOrNo(c, value)
	if err == nil {
		c.appendOnly = value == "yes"
	}
	return value, err
}

func setAppendFsync(c *config, value string) (string, error) {
	value, err := oneOf("everysec", "always", "no")(c, value)
	if err == nil {
		c.appendFsync = value
	}
	return value, err
}

func setSavePoints(c *config, value string) (string, error) {
	var points []savePoint
	words := strings.Fields(value)
	for pair := range slices.Chunk(words, 2) {
		seconds, secondsOK := resp.ParseInt(pair[0])
		changes, changesOK := resp.ParseInt(pair[len(pair)-1])
		if len(pair) < 2 || !secondsOK || !changesOK || seconds < 1 || changes < 0 {
			return "", failure("Invalid save parameters")
		}
		points = append(points, savePoint{seconds, changes})
	}
	c.savePoints = points
	return strings.Join(words, " "), nil
}
