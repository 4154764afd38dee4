package conformance

import "slices"

var _ = addFamily(family{
	name: "strings",
	keys: map[string]string{"string": "s1|s2|s3|a-key-long-enough-to-leave-little-room"},
	words: map[string]string{
		"seconds":      `<2000..2003>|<2000..2003>|900000|0|-1`,
		"milliseconds": `<2..5>000000|<2..5>000000|0|-1`,
		"second":       `400000000<0..3>|400000000<0..3>|1|0`,
		"millisecond":  `400000000<0..3>000|400000000<0..3><100..999>|1|0`,
		"expiry":       `EX $seconds|PX $milliseconds|EXAT $second|PXAT $millisecond`,
		"text":         `$value|$value|<-20..20>|$integer|$decimal|ohmytext|mynewtext|<0..99999>abc<0..99999>b<0..99999>`,
		"integer":      `<-9..9>|<-9..9>|<-9..9>|922337203685477580<5..7>|-922337203685477580<6..8>|<-4000000000000..4000000000000>`,
		"decimal": `<-9..9>|<-9..9>.<0..999>|0.1|<1..99999999999>.<0..99999999999>e<-25..25>|0x<1..99>.<0..9>p<-70..70>|` +
			`.5|5.|1e|1E+2|1e4932|-1e4932|1e-4950|1e-4951|-inf|Infinity|0e99999999999`,
		// The digests of "a", "b" (in capitals) and "".
		"digest": `e6c632b61e964e1f|575A0B1C44D8843F|2d06800538d394c2`,
	},
	commands: slices.Concat(slices.Repeat([]string{`SET $string $text`, `GET $string`, `OBJECT ENCODING $string`}, 3), []string{
		`SET $string $value [NX|XX|(IFEQ|IFNE) $value] [GET] [$expiry|KEEPTTL]`,
		`SET $string $value (NX|XX|GET|KEEPTTL|PERSIST|$expiry|(IFEQ|IFNE) $value)...`,
		`SET $string $value (IFDEQ|IFDNE) $digest [$expiry]`,
		`!SET $string $value (IFDEQ|IFDNE) $digest GET`,
		`(SETNX|GETSET|APPEND) $string $text`,
		`SETEX $string $seconds $value | PSETEX $string $milliseconds $value`,
		`(MSET|MSETNX) ($string $value)...`,
		`MSETEX #($string $value)... [NX|XX] [EX $seconds|PX $milliseconds|EXAT 4000000000|KEEPTTL]`,
		`MGET $string...`,
		`(GETDEL|STRLEN|DIGEST|TTL) $string`,
		`GETEX $string [$expiry|PERSIST]`,
		`DELEX $string [(IFEQ|IFNE) $value|(IFDEQ|IFDNE) $digest]`,
		`(GETRANGE|SUBSTR) $string $index $index`,
		`SETRANGE $string $count $value`,
		`(INCR|DECR) $string`,
		`(INCRBY|DECRBY) $string $integer`,
		`INCRBYFLOAT $string $decimal`,
		`INCRBYFLOAT $string $decimal`,
		`INCREX $string [BYINT $integer] [LBOUND $integer] [UBOUND $integer] [SATURATE] [$expiry [ENX]|PERSIST]`,
		`INCREX $string BYFLOAT $decimal [LBOUND $decimal] [UBOUND $decimal] [SATURATE] [$expiry [ENX]|PERSIST]`,
		`INCREX $string ((BYINT|BYFLOAT|LBOUND|UBOUND) $text|SATURATE|$expiry|ENX|PERSIST)...`,
		`LCS $string $string [LEN|IDX|IDX] [MINMATCHLEN $count] [WITHMATCHLEN]`,
	}),
})

var _ = addFamily(family{
	name: "bitmaps",
	keys: map[string]string{"bitmap": "b1|b2|b3"},
	words: map[string]string{
		"bitoffset": `<0..20>|<0..20>|<0..300>`,
		"bitindex":  `$index|<-40..40>|<-300..300>`,
		"bitfield":  `(u<1..8>|i<1..8>|u<1..63>|i<1..64>|u63|i63|i64) ($bitoffset|"#0"|"#3")`,
		"bitvalue":  `$integer|<-300..300>`,
	},
	commands: []string{
		`SETBIT $bitmap $bitoffset (0|1|1)`,
		`SETBIT $bitmap $bitoffset 1`,
		`SET $bitmap (""|"\xff"|"\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xf0"|"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01"|foobar|12)`,
		`GETBIT $bitmap $bitoffset`,
		`(GET|OBJECT ENCODING) $bitmap`,
		`BITCOUNT $bitmap [$bitindex $bitindex [BYTE|BIT]]`,
		`BITPOS $bitmap (0|1) [$bitindex [$bitindex [BYTE|BIT]]]`,
		`BITPOS $bitmap (0|1) $bitindex $bitindex BIT`,
		`BITOP (AND|OR|XOR|NOT|DIFF|DIFF1|ANDOR|ONE) $bitmap $bitmap...`,
		`BITFIELD $bitmap ([OVERFLOW (WRAP|SAT|FAIL)] (GET $bitfield|(SET|INCRBY) $bitfield $bitvalue))...`,
		`BITFIELD $bitmap OVERFLOW (WRAP|SAT|FAIL) ((SET|INCRBY) (i64|u63|i63|i8) 0 $bitvalue)...`,
		`BITFIELD_RO $bitmap [(GET $bitfield)...]`,
	},
})

var _ = addFamily(family{
	name: "hyperloglog",
	keys: map[string]string{"hll": "p1|p2|p3"},
	commands: []string{
		`PFADD $hll [$value...]`,
		`PFADD $hll $value...`,
		`PFADD $hll visitor<0..999999>*30`,
		`PFADD $hll u<0..99999999999>*600`,
		`PFCOUNT $hll`,
		`PFCOUNT $hll...`,
		`PFMERGE $hll...`,
		`(GET|STRLEN|OBJECT ENCODING|DEL) $hll`,
	},
})

// Registers crowd together only in a hand-made HyperLogLog, and anyone may SET one.
var _ = addFamily(family{
	name:  "forged-hyperloglog",
	alone: true,
	commands: []string{
		`!PFADD (f1|f2) e<0..99999999>*200`,
		`!PFADD (f1|f2) e<0..99999999>`,
		`!PFCOUNT (f1|f2)...`,
		`!PFMERGE (f1|f2)...`,
		`!(GET|DEL) (f1|f2)`,
		`!GET (f1|f2)`,
		`!SETBIT (f1|f2) <0..200> (0|1)`,
		`!CONFIG SET hll-sparse-max-bytes (0|100|3000|100000|100000)`,
	},
	cleanup: []string{"CONFIG SET hll-sparse-max-bytes 3000"},
})
