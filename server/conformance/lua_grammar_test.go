package conformance

import (
	"math/rand/v2"
	"strings"
)

// Lua programs are drawn from luaRules, where $name stands for one of that rule's
// alternatives, separated by " | " or a line break, and $name* for up to four of them.
// Deep in a program only a rule's first alternative is drawn, so that one must end.
//
// Every variable is declared at the top, and its letter tells what it holds: n a number, s a
// string, l a list without holes, r a record, f a function, o an object with metamethods, and
// v anything. So any inner local or parameter may shadow one, and no rule needs to know the scope.
//
// The rules keep clear of the known differences in docs/lua.md: what a program notes never
// depends on an address, on the order of pairs, on # with holes or on the sign of a NaN.

const luaPrelude = `local notes, calls = {}, 0
local function show(v, depth)
  if type(v) == 'number' then return v ~= v and 'nan' or string.format('%.17g', v) end
  if type(v) == 'string' then return '"' .. v .. '"' end
  if type(v) == 'boolean' then return tostring(v) end
  if type(v) ~= 'table' or depth > 3 then return type(v) end
  local parts = {}
  -- Whether a zero key reads as 0 or -0 depends on the dead keys in Lua's hash part.
  for k, item in pairs(v) do parts[#parts + 1] = (k == 0 and '0' or show(k, depth + 1)) .. '=' .. show(item, depth + 1) end
  table.sort(parts)
  return '{' .. table.concat(parts, ',') .. '}'
end
local function note(...)
  local parts = {}
  for i = 1, select('#', ...) do parts[i] = show((select(i, ...)), 1) end
  if #notes < 300 then notes[#notes + 1] = table.concat(parts, ' ') end
  return ...
end
local function try(f, ...) note(pcall(f, ...)) end
local function tired() calls = calls + 1 return calls > 60 end
local function rounded(x) return x ~= x and 'nan' or string.format('%.12g', x) end
local meta = {}
for _, event in ipairs{'add', 'sub', 'mul', 'div', 'mod', 'pow', 'unm', 'concat', 'call', 'lt', 'eq'} do
  meta['__' .. event] = function(...) note(event, ...) return calls % 3 > 0 and event end
end
try(function(...)
local n1, n2, n3, s1, s2, v1, v2 = 1, 2.5, -3, 'ab', '10', nil, true
local l1, l2, r1 = {3, 1, 2}, {}, {x = 1, y = 'z', r = {}}
local o1, o2 = setmetatable({}, meta), setmetatable({x = 2}, meta)
local f1, f2 = function(...) return ... end, function() return n1, s1 end
`

// luaEpilogue notes whatever the statements left in the variables.
const luaEpilogue = "\nnote(n1, n2, n3, s1, s2, v1, v2, l1, l2, r1) end) return notes"

func luaRules() map[string]string {
	return map[string]string{
		"top": `try(function(...) $block end, $values) | try(function(...) $block end) | $statement
			try(function(...) return $call end) | try(function(...) return $wild end, $any) | $library | $library`,
		"library": `try(function() return $libcall end) | try(function() return $libcall end) | try($libname, $args)`,

		// Variables and constants.
		"n": `n1 | n2 | n3`, "s": `s1 | s2`, "v": `v1 | v2`, "l": `l1 | l2`, "f": `f1 | f2`, "o": `o1 | o2`,
		"small":   `1 | 2 | 3 | 0 | -1 | -2 | 4 | 7`,
		"nonzero": `2 | 3 | -2 | 7 | 0.1 | -1.5 | 10`,
		"numeral": `$small | $nonzero | 010 | 0x1F | 1e3 | .5 | 5. | 1e15 | 123456789012 | 1e-5 | 255 | 2^31 | 2^53 | 1/3`,
		"text": `'' | 'a' | "b c" | 'Hello, World' | '\0x' | 'é\255' | "\"\n\t\\" | [[x]] | [[a[[b]] | [==[]]]==] | 'k=v;x=12' | '\65\x41'
			'(a(b))c' | '  pad ' | 'aaab' | '%d' | $numeric`,
		"numeric": `'3' | '010' | ' 12 ' | '0x10' | '4e3' | '-7.5' | '.5' | '1e' | '0b1' | '1_0' | '0x' | '1 2' | '0x.8p1' | '+2' | '5\0'`,

		// Expressions of a known type, which seldom fail.
		"number": `$small | $n | $n | $numeral | $number + $number | $number - $number | ($number) * $small | ($number) % $nonzero
			($number) / $nonzero | -($number) | #$l | #($string) | math.floor($number) | math.max($number, $number) | ($test and $number or $number)
			($l[$small] or 0) | select('#', $values) | (tonumber($string) or 1) | (note($number)) | '010' + $n | (($number) % 5) ^ 2
			(function(...) $block return $number end)()`,
		"string": `$text | $s | $s | $string .. $string | ($number) .. $string | tostring($number) | type($any) | ($string):sub($small, $small)
			$s:upper() | string.rep($string, 2) | table.concat($l, $text) | ($test and $string or $string) | (note($string))
			(string.gsub($string, '%w', '<%0>')) | string.format('%5s%d', $string, $number)`,
		"test": `$n < 2 | $number $order $number | $string $order $string | $any == $any | $any ~= $any | not ($any) | $v | true | false | nil
			$test and $test | $test or $test | ($test) | not ($test) | $any`,
		"order": `< | <= | > | >=`,
		"list":  `{1, 2} | {} | {$number, $number, $number} | {unpack($l, 1, math.min(#$l, 0))} | {$number; n = 1, $number,} | {$fifty, $number}`,
		"fifty": `$ten, $ten, $ten, $ten, $ten`,
		"ten":   `1, 2, 3, 4, 5, 6, 7, 8, 9, $n`,
		"any": `$v | $v | nil | true | false | $number | $string | $n | $s | $l | r1 | $o | $f | r1.x | r1.none | r1[$s] | ($test) | ($call) | (...)
			($any and $any) | ($any or $any) | $table | $function`,
		"table":    `{} | {$field} | {$field, $field; $field} | {$fifty, $field} | {$fifty, k = $any, $field, $field} | {$field, $multiple}`,
		"field":    `$any | x = $any | y = $multiple | [ $string ] = $any | [$numeral + 100] = $any | [true] = $any | $multiple`,
		"values":   `$any | $any, $any | $multiple | $any, $multiple | $multiple, $any | $any, $any, $any`,
		"multiple": `... | $call | select(2, 1, $values) | unpack({$values}, 1, 3) | note($values) | pcall($f, $values)`,
		"call":     `$f() | $f($values) | $f($values) | $f $text | $f $table | ($function)($values) | ({m = $f}):m($values) | $o($values)`,
		"function": `function(...) return ... end
			function(...) if tired() then return end $block $return end
			function(v1, ...) if tired() then return end $block $return end
			function(v2, v1, ...) if tired() then return end $block $return end
			function(v1) v1 = (note(v1, $n)) $n = $n + 1 return v1 or $s end
			function(v1, ...) return arg, v1 end`,
		"return": `return | return $values | return $call | return $v | error($any) | error($string, $level) | error({err = $any})`,
		"level":  `1 | 0 | 2 | 3`,

		// Expressions that often fail, for their messages.
		"wild": `$operand + $operand | $operand $arithmetic $operand | $operand .. $operand | $operand .. $operand .. $operand | - $operand
			($operand .. $operand) .. $operand | $operand $order $operand | $operand == $operand | #$scalar | $prefix.x | $prefix.x.y | $prefix[ $any ]
			$prefix() | $prefix.x($any) | $prefix:x() | $prefix:len() | missing | note($wild, $wild) | {[ $any ] = 1} | {$wild}`,
		"arithmetic": `- | * | / | % | -`,
		"scalar":     `$n | $s | nil | $f | r1.none | $l | true`,
		"operand":    `$prefix | $prefix | $numeric | $numeral | $text | nil | true | {} | ...`,
		"prefix": `$v | $n | $s | $o | r1 | r1.x | r1.none | $l[1] | $l[$n] | math | math.pi | ($any) | ($v or $n) | (true and $v) | $f()
			($test and $v or $s) | (($v or $test) and r1.x)`,

		// Statements.
		"block": `$statement | $statement $statement* | $statement $statement`,
		"statement": `note($n, $s, $v); | note($values); | $assignment; | $assignment; | $local; | $loop | $call; | $edit; | do $block end
			if $test then $block end | if $test then $block else $block end | if $test then elseif $test then $block else $block end
			try(function(...) $block $return end, $values); | try(function(...) local v1, n1 = $any, $number return $wild end);
			try(function(...) $prefix.q, $prefix[ $any ] = $values end) l1, l2 = {$n}, {} o1, o2 = setmetatable({}, meta), setmetatable({}, meta);
			note(xpcall(function(...) $block $return end, function(e) note(e) return $n, 2 end)); | $coroutine | $metatable`,
		"assignment": `$n = $n + 1 | $n = $number | $s = ($string):sub(1, 30) | $v = $any | $v = $multiple | $f = $function | $l = $list
			n1, n2 = n2, n1 | n1, n2, n3 = n2, n3, n1 + n2 | s1, s2 = s2, s1 | v1, v2 = $values | $v = $values | v1, v1 = $any, $any
			$v = $v and $any or $v | $v = $any or $v | r1.x, r1.y = r1.y, $any | r1[$s], $s = $number, $text | $s, r1[$s] = $text, $number
			r1.x, $v, r1.y = $values | r1[note($text)], r1[note($text)] = note($any), note($any) | r1[$s] = $multiple
			function r1.m(...) return ... end | function r1:m(v1) return self.x, v1 end note(r1:m($values))`,
		"local": `local $v | local $n = $number | local $s = $string | local v1, v2 = $values | local $v = $values | local $l = $list
			local $f = $function | local function $f(...) if tired() then return end $block $return end | local n1, n2 = n2, n1 | local goto = $any`,
		"edit": `$l[0] = 1 | if #l1 < 9 then l1[#l1 + 1] = $n end | table.insert($l, $n) | table.insert($l, 1, $n) | note(table.remove($l))
			note(table.remove($l, $small)) | table.sort($l) | table.sort($l, function(a, b) return a % 3 > b % 3 end) | l2[#l2] = nil
			if #l1 > 1 then l1[1], l1[#l1] = l1[#l1], l1[1] end`,
		"loop": `for $n = 1, 2 do $body end | for $n = $bound, $bound do $body end | for $n = $bound, $bound, $step do $body end
			for $n, $v in ipairs({$any, $any}) do $body end | for $n in pairs({1, 2}) do $body end | for n1, n2, v1 in next, {5, 6} do $body end
			for $s in ($text):gmatch('%a+') do $body end | for $v in (function() return ipairs end)()({1, 2}) do $body end
			while not tired() and ($test) do $body end | while true do if tired() then break end $body end | while $never do $body end
			repeat local $v = $any $block until tired() or $v | repeat $body until true | for _ in pairs($l) do break end
			try(function(...) for i = $odd, $odd, $oddstep do note(i) break end end); | try(function(...) for v1 in $scalar do break end end);`,
		"never":   `false | nil | nil and $v | not 1`,
		"bound":   `1 | 2 | 3 | 0 | '2' | 1.5`,
		"step":    `1 | -1 | 2 | '1' | 0.75`,
		"odd":     `1 | '0x2' | 'x' | nil | {} | $v`,
		"oddstep": `1 | 0 | $odd`,
		"body": `$block | $block break | $block if $test then break end $block | $capture $block | if $test then $capture break end $block
			do $capture if $test then break end end | break | while true do $capture break end`,
		"capture": `local n3 = $number $f = function() n3 = n3 + 1 return n3, n1, v1 end`,
		"coroutine": `do local co = coroutine.create(function(...) $yield $block $yield $return end) $resume $resume $resume $resume end
			try(function(...) local co = coroutine.wrap(function(...) $yield $yield $return end) note(co($values)) note(co()) note(co($values)) end);
			try(function(...) for v1, v2 in coroutine.wrap(function(...) for i = 1, 3 do $yield end end) do $body end end);`,
		"yield": `coroutine.yield(); | note(coroutine.yield($values)); | v1, v2 = coroutine.yield($values); | local $v = coroutine.yield($any);
			note(pcall(coroutine.yield, 1)); | note((function(...) return coroutine.yield(...) end)($values)); | do return coroutine.yield($values) end
			note(coroutine.status(coroutine.running()), coroutine.resume(coroutine.running()));`,
		"resume": `note(coroutine.resume(co, $values)); | note(coroutine.resume(co)); | note(coroutine.status(co));`,
		"metatable": `try(function(...) local t = setmetatable({x = 1}, {__index = $handler}) note(t.x, t.y, t[1], t[ $any ]) end);
			try(function(...) local t = setmetatable({x = 1}, {__newindex = $sink}) t.x, t.y, t[1] = 2, 3, 4 note(t) end);
			try(function(...) local m = {$event = $handler} local o1, o2 = setmetatable({}, m), setmetatable({}, m) note($use) end);`,
		// Redis 8.8 exits if a script raises a table whose __index raises it again, so no function gets the table.
		"handler": `note | r1 | function(_, ...) return ($function)(...) end | 'text' | 5 | false | o1`,
		"sink":    `note | {} | rawset | $function | 5`,
		"event":   `__lt | __le | __eq | __add | __concat | __unm | __call | __len | __metatable | __index`,
		"use":     `o1 < o2 | o1 <= o2 | o1 >= o2 | o1 == o2 | o1 ~= {} | 1 + o1 | 'a' .. 1 .. o1 | -o1 | o1(1) | #o1 | getmetatable(o1) | setmetatable(o1, nil) | o1.k`,

		// The libraries, with arguments of all sorts.
		"libname": `string.byte | string.sub | string.char | string.len | string.lower | string.upper | string.reverse | string.find | string.match
			select | tonumber | type | rawequal | rawget | rawset | assert | next | ipairs | getmetatable | setmetatable | error | xpcall
			table.concat | table.remove | table.getn | table.maxn | table.sort | table.foreachi | table.setn | coroutine.status | coroutine.create
			math.floor | math.ceil | math.abs | math.sqrt | math.min | math.max | math.fmod | math.modf | math.frexp | math.ldexp | math.deg | math.rad
			bit.band | bit.bor | bit.bxor | bit.bnot | bit.lshift | bit.rshift | bit.arshift | bit.rol | bit.ror | bit.bswap | bit.tobit | bit.tohex
			cjson.encode | cjson.decode | cmsgpack.pack | cmsgpack.unpack | cmsgpack.unpack_one | cmsgpack.unpack_limit | struct.size | loadstring`,
		"args":   `$arg | $arg, $arg | $arg, $arg | $arg, $arg, $arg | $text, $small, $small | $float, $float | $float`,
		"arg":    `$small | $text | $numeral | $numeric | nil | true | {} | {3, 'b', 1} | {2, 3, 1} | note | $float`,
		"float":  `$numeral | - $nonzero | $numeral * $numeral | $numeral / $nonzero | 1e308 | 5e-324 | math.huge | -math.huge | 2^63 | -2^31 | 2^32 + 5 | 99999999999999.5`,
		"modest": `$nonzero | $small | $nonzero / $nonzero | $nonzero * 1.37 | 0.999 | 100 | 1e-9 | 12345.678`,
		"libcall": `$libname($args) | $libname($args) | $libname() | ($text):$method($args) | unpack({1, 2, nil, 4}, $small, $small)
			string.find($subject, $pattern) | string.find($subject, $pattern, $small, $v) | string.match($subject, $pattern, $small)
			string.gsub($subject, $pattern, $replacement) | string.gsub($subject, $pattern, $replacement, $small) | string.rep($text, $small)
			(function() for a, b in string.gmatch($subject, $pattern) do note(a, b) end end)()
			string.format($directive, $float) | string.format($directive, $text) | string.format($directive .. $directive, $args)
			tostring($float), $float .. '' | tonumber($text, $base) | tonumber($numeric) | ($float) % ($float), ($small) ^ ($small), 10 ^ $small, 2 ^ $numeral
			rounded(math.$curve($modest)) | rounded(math.pow($modest, $modest)) | rounded(math.atan2($modest, $modest))
			math.randomseed($numeral), math.random(), math.random(100), math.random($small, $small)
			(function(t) table.insert(t, $small, 'new') return t end)({1, 2, 3}) | table.foreach({5, 6}, $f) | table.foreachi($l, $f)
			(function(t) t[3], t[2], t[1] = 3, 2, $number return #t, table.concat(t) end)({}) | tostring(setmetatable({}, {__tostring = note}))
			load(coroutine.wrap(function() coroutine.yield('return ') coroutine.yield($source) end))
			(function(t) table.sort(t, $comparison) return t end)({$small, $small, $small, $small, $small, $small, $small, $ten})
			cjson.encode($data) | cjson.decode(cjson.encode($data)) | cjson.decode([=[$json]=]) | cjson.decode([=[$json $jsonpiece]=])
			cjson.decode([=[$jsonpiece*]=]) | (function(c) note(c.$setting($choice)) return c.encode($data), c.decode([=[$json]=]) end)(cjson.new())
			cmsgpack.pack($data, $data) | cmsgpack.unpack(cmsgpack.pack($data)) | cmsgpack.unpack(string.char($byte, $byte, $byte, $byte, $byte))
			struct.pack($layout, $args) | struct.size($layout) | struct.unpack($layout, '\3abc\0\255\254\253\1\2\3\4\5\6\7\8\0', $offset)
			struct.unpack($layout, $text) | loadstring($source)`,
		"method":      `sub | byte | find | len | upper | match | none`,
		"base":        `16 | 2 | 8 | 36 | 10 | 1 | 37`,
		"curve":       `exp | log | log10 | sin | cos | tan | asin | acos | atan | sinh | cosh | tanh`,
		"comparison":  `nil | function(a, b) note(a, b) return a > b end | function(a, b) return a <= b end | function() return true end`,
		"subject":     `$text | 'the (quick) fox, 12.5' | 'aaa' | 'a.b-c]' | 'x=1, y=22' | 'abab' | 1234`,
		"pattern":     `'' .. $piece | $piece .. $piece | $piece .. $piece .. $piece | '(' .. $piece .. ')' .. $piece | '^' .. $piece | $piece .. '$'`,
		"piece":       `$class | $class .. $repeat | $class .. $repeat | '(' .. $class .. $repeat .. ')' | '()' | '%b()' | '%f[%w]' | '%1' | $broken`,
		"class":       `'a' | '.' | '%a' | '%d' | '%s' | '%w' | '%p' | '%W' | '%x' | '%u' | '%l' | '%c' | '%z' | '%.' | '[a-c]' | '[^%s,]' | '[]a]' | '[a-]' | '[%]-]' | 'b'`,
		"repeat":      `'*' | '+' | '-' | '?'`,
		"broken":      `'(' | ')' | '%' | '[a' | '[^' | '%b' | '%f' | '%0' | '^' | '$' | '\0' | '*'`,
		"replacement": `'x' | '%0%0' | '<%1>' | '%2' | '%%' | '%' | '%a' | 7 | {a = 1, b = false, x = {}} | note | function() end | string.upper | nil`,
		"directive":   `'%' .. $flags .. $width .. $letter | '%' .. $letter | '%' .. $width .. $letter`,
		"flags":       `'' | '-' | '+' | ' ' | '#' | '0' | '+0' | '-#' | '#0' | '------'`,
		"width":       `'' | '5' | '12' | '.0' | '.3' | '10.4' | '.' | '.20' | '100'`,
		"letter":      `'d' | 'i' | 'u' | 'x' | 'X' | 'o' | 'c' | 'e' | 'E' | 'f' | 'g' | 'G' | 's' | 'q' | '%' | 'z' | ''`,
		"data": `$numeral | $float | $text | true | false | {} | cjson.null | {$data} | {$data, $data} | {key = $data} | {[$small] = $data} | {[20] = 1}
			{[1.5] = $data} | {1, nil, 3} | note | ('x'):rep(40) | -129 | 65536 | -2^31 - 1 | {$ten, $ten}`,
		"json":      `1 | -0.5e2 | "a\n\u00e9\/" | "\ud83d\ude00" | true | false | null | [] | {} | [$json] | [$json, $json] | {"k": $json, "": $json} | $jsonpiece`,
		"jsonpiece": `[ | ] | { | } | , | : | "k" | 1 | 01 | 0x1F | +1 | - | 1. | .5 | 1e | inf | -Infinity | tru | nul | "\q" | "\u12" | "\ud83d" | "\udc00\udc00" | "open | x`,
		"setting": `encode_max_depth | decode_max_depth | encode_number_precision | encode_invalid_numbers | decode_invalid_numbers
			encode_sparse_array | encode_keep_buffer | decode_array_with_array_mt`,
		"choice": `1 | 3 | true | false | 'on' | 'off' | 'null' | nil | 0 | true, 1, 2`,
		"byte":   `1 | 0 | 2 | 97 | 129 | 145 | 146 | 161 | 192 | 193 | 195 | 202 | 204 | 205 | 208 | 209 | 210 | 217 | 218 | 220 | 222 | 255`,
		"layout": `$item | $item .. $item | '>' .. $item .. $item | '!4' .. $item .. $item .. $item | '!' .. $item .. $item`,
		"item":   `'b' | 'B' | 'h' | 'H' | 'i' | 'I' | 'l' | 'L' | 'T' | 'i3' | 'I2' | 'f' | 'd' | 'x' | 'c' | 'c2' | 'c0' | 's' | ' ' | '<' | 'y' | '=' | '!3'`,
		"offset": `1 | nil | 2 | 5 | 0 | 17 | 18 | 30`,
		"source": `$text | 'return 1' | 'return "a' | 'x = [[' | '--[==[ ]]' | 'return 1..2' | 'return 0x' | 'return "\\300"' | 'goto a' | '::a::' | 'x = [=' | 'x = 1 -- note\r\nx x' | '\1'`,
	}
}

// luaStrayTokens are put into a program to break its syntax.
const luaStrayTokens = "end ( ) { } [ ] = , ; . .. ... : then do until else local function return break for in not 1 x 'y' ~ @ \" [[ 3x"

type luaGenerator struct {
	*rand.Rand
	rules map[string][]string
	text  strings.Builder
}

func newLuaGenerator() *luaGenerator {
	g := &luaGenerator{rules: map[string][]string{}}
	for name, rule := range luaRules() {
		for line := range strings.Lines(rule) {
			g.rules[name] = append(g.rules[name], strings.Split(strings.TrimSpace(line), " | ")...)
		}
	}
	return g
}

// statements returns the body of a seed's program.
func (g *luaGenerator) statements(seed uint64) []string {
	g.Rand = rand.New(rand.NewPCG(seed, 0))
	statements := make([]string, 2+g.IntN(6))
	for i := range statements {
		g.text.Reset()
		g.expand("$top", 5+g.IntN(4))
		statements[i] = g.text.String()
		if g.IntN(4) == 0 {
			statements[i] = g.breakLines(statements[i])
		}
	}
	if g.IntN(10) == 0 {
		statements = append(statements, "note(loadstring([====["+g.garble(statements[0])+" ]====], '=garbled'))")
	}
	return statements
}

func (g *luaGenerator) expand(template string, depth int) {
	for {
		before, after, _ := strings.Cut(template, "$")
		g.text.WriteString(before)
		if len(before) == len(template) {
			return
		}
		template = strings.TrimLeft(after, "abcdefghijklmnopqrstuvwxyz")
		name, count := after[:len(after)-len(template)], 1
		if name == "" {
			g.text.WriteString("$")
			continue
		}
		if rest, repeats := strings.CutPrefix(template, "*"); repeats {
			template, count = rest, g.IntN(5)
		}
		for i := range count {
			if i > 0 {
				g.text.WriteString(" ")
			}
			g.expand(g.alternative(name, depth), depth-1)
		}
	}
}

func (g *luaGenerator) alternative(name string, depth int) string {
	alternatives := g.rules[name]
	if len(alternatives) == 0 {
		panic("no Lua rule $" + name)
	}
	choice := alternatives[g.IntN(len(alternatives))]
	if depth <= 0 && strings.Contains(choice, "$") {
		return alternatives[0]
	}
	return choice
}

// breakLines turns some spaces outside strings into line breaks, to try the lines in messages.
func (g *luaGenerator) breakLines(statement string) string {
	text, quote := []byte(statement), byte(0)
	for i := 0; i < len(text)-1; i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote == 0 && c == ' ' && g.IntN(4) == 0:
			text[i] = '\n'
		}
	}
	return string(text)
}

func (g *luaGenerator) garble(statement string) string {
	words, strays := strings.Split(statement, " "), strings.Fields(luaStrayTokens)
	at, stray := g.IntN(len(words)), strays[g.IntN(len(strays))]
	words[at] = []string{"", stray, stray + " " + words[at], words[at] + "\n" + stray}[g.IntN(4)]
	return strings.Join(words, " ")
}
