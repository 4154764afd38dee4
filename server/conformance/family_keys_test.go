package conformance

var _ = addFamily(family{
	name: "keys",
	words: map[string]string{
		"db":          `0|0|0|0|1|1|15|16`,
		"sortpattern": `"#"|nosort|w*|w*|"h*"|"h*->a"|"h*->b"|"w*->"|*`,
		// With BY and ALPHA, Redis leaves ties in no particular order if there is a LIMIT or the key is a sorted set.
		"sorting": `[BY $sortpattern] [LIMIT $index $count] | [LIMIT $index $count] ALPHA`,
	},
	commands: []string{
		`SET $anykey $value | RPUSH $anykey $value... | SADD $anykey $value... | HSET $anykey a $value | ZADD $anykey 1 $value`,
		`RPUSH $list <1..3>... | SADD $set <1..3>... | ZADD $zset (<1..9> <1..3>)... | SET w<1..3> $text`,
		`(DEL|UNLINK|EXISTS|TOUCH) $anykey...`,
		`(TYPE|PERSIST|DUMP) $anykey`,
		`(TTL|PTTL|EXPIRETIME|PEXPIRETIME) $anykey`,
		`(EXPIRE $anykey $seconds|PEXPIRE $anykey $milliseconds) [NX|XX]`,
		`(EXPIREAT $anykey $second|PEXPIREAT $anykey $millisecond) [(NX|XX|GT|LT)...]`,
		`PEXPIREAT $anykey (9223372036854775807|4000000000499|4000000000500)`,
		`!SET brief v PX 1 ; @wait ; (GET|EXISTS|TTL|DEL|INCR|TYPE) brief ; DEL brief`,
		`(RENAME|RENAMENX) $anykey $anykey`,
		`COPY $anykey $anykey [DB $db] [REPLACE]`,
		`MOVE $anykey $db`,
		`KEYS ($pattern|s*|?1)`,
		`!SCAN 0 [MATCH ($pattern|s*|?1)] COUNT 1000 [TYPE (string|LIST|set|hash|zset|stream|other)]`,
		`!SCAN (x|-1|""|0 COUNT (0|x)|0 MATCH|0 NOVALUES)`,
		`RANDOMKEY | DBSIZE | SELECT $db | SWAPDB $db $db | (FLUSHDB|FLUSHALL) [SYNC|ASYNC|$odd]`,
		`RESTORE $anykey $count $value [REPLACE] [ABSTTL] [IDLETIME $index] [FREQ ($index|256)]`,
		`OBJECT (ENCODING|ENCODING|REFCOUNT|IDLETIME|FREQ) $anykey | OBJECT HELP`,
		`MEMORY (USAGE $anykey [SAMPLES $count]|USAGE $anykey|STATS|DOCTOR|MALLOC-STATS|PURGE|HELP)`,
		`(SORT|SORT_RO) ($list|$set|$zset) $sorting [(GET $sortpattern)...] [ASC|DESC]`,
		`!(RPUSH|SADD) sorted <1..4>*6 ; SORT sorted BY $sortpattern ALPHA [DESC] [STORE l1] ; DEL sorted`,
		`SORT ($list|$set|$zset) $sorting [GET $sortpattern] [DESC] STORE $list`,
	},
	loose: map[string]likeness{
		"ttl": sameButForTime, "pttl": sameButForTime, "expiretime": sameButForTime, "pexpiretime": sameButForTime,
		"keys": sameInAnyOrder, "scan": sameInAnyOrder, "randomkey": sameShape, "dump": sameShape,
		"object|idletime": sameButForTime, "object|help": sameKind, "memory": sameKind,
	},
})
