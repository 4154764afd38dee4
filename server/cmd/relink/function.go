package main

// So that a goroutine can resume anywhere, Go compiles each function as a loop round a table of its basic
// blocks. Every call and jump is then an indirect branch, and the browser sees no loops to optimise.
//
// This is that shape; a function of any other is left alone. Its first
// parameter, pc, is 0 for a call, and otherwise
// says where to resume. A jump sets pc and branches to the loop.
//
//	prologue
//	block                   a call that finds its goroutine suspended branches here
//	  loop
//	    block … block
//	      br_table pc
//	    end  segment 0
//	    end  segment 1 …
//	  end
//	epilogue

import "slices"

// The locals that Go reserves.
const (
	pcLocal           = 0
	stackPointerLocal = 1
)

type function struct {
	prologue []byte // with the locals, and the outer block if there is one
	epilogue []byte
	segments []segment
	table    []int // the segment of each pc
}

type segment struct {
	steps []step
	pc    int // the first that leads here
	// resumable says that the runtime may enter the function here.
	resumable bool
}

// A step is plain code, and then perhaps a branch out of the segment.
type step struct {
	code   []byte
	branch byte // opBr or opBrIf, or 0 for none
	depth  int  // of the segment's own blocks round the branch
	target int  // a segment, or unwind
}

// unwind is the target of a branch to the outer block.
const unwind = -1

func parseFunction(body []byte) (f function, ok bool) {
	in := reader{body}
	for range 2 * in.number() {
		in.number() // the locals: counts and types
	}
	f.prologue = slices.Clone(body[:len(body)-len(in.rest)])
	var code []instruction
	for len(in.rest) > 0 {
		next, known := in.instruction()
		if !known {
			return f, false
		}
		code = append(code, next)
	}

	at := slices.IndexFunc(code, func(i instruction) bool { return i.op == opBrTable })
	if at < 1 || !startsWith(code[at-1:], opLocalGet, opBrTable, opEnd) || code[at-1].operand != pcLocal {
		return f, false
	}
	labels := reader{code[at].code[1:]}
	for range labels.number() + 1 {
		f.table = append(f.table, labels.number())
	}
	count := f.table[len(f.table)-1] + 1
	opening := at - 1 - count
	if opening < 0 || f.table[0] != 0 || !slices.IsSorted(f.table) ||
		!startsWith(code[opening:], slices.Repeat([]byte{opBlock}, count)...) {
		return f, false
	}
	looped := opening > 0 && code[opening-1].op == opLoop
	if looped {
		opening--
	}
	f.prologue = appendCode(f.prologue, code[:opening])
	return f, f.parseSegments(code[at+2:], count, looped)
}

func (f *function) parseSegments(code []instruction, count int, looped bool) (ok bool) {
	f.segments = make([]segment, count)
	f.segments[0].resumable = true
	for i := range f.segments {
		s := &f.segments[i]
		if s.pc, ok = slices.BinarySearch(f.table, i); !ok {
			return false
		}
		// After a panic, the runtime resumes at a call to deferreturn, which takes no arguments.
		s.resumable = s.resumable || startsWithCall(code)
		if code, ok = f.parseSegment(i, code, looped); !ok {
			return false
		}
		if i+1 < count {
			f.segments[i+1].resumable = slices.ContainsFunc(s.steps, func(s step) bool { return s.branch != 0 && s.target == unwind })
		}
		if i+1 < count || looped {
			code = code[1:] // the end of its block, or of the loop
		}
	}
	f.epilogue = appendCode(nil, code)
	return true
}

// startsWithCall reports whether code first pushes a return address.
func startsWithCall(code []instruction) bool {
	for startsWith(code, opNop) {
		code = code[1:]
	}
	return startsWith(code, opLocalGet, opI32Const, opI32Sub) && code[0].operand == stackPointerLocal
}

// parseSegment reads up to the end that closes a segment, and returns the code from there on.
func (f *function) parseSegment(index int, code []instruction, looped bool) (rest []instruction, ok bool) {
	s, blocksLeft := &f.segments[index], len(f.segments)-1-index
	var plain []byte
	for depth := 0; depth > 0 || code[0].op != opEnd; {
		next, loop, outer := code[0], depth+blocksLeft, depth+blocksLeft
		if looped {
			outer++
		}
		switch {
		case looped && startsWith(code, opI32Const, opLocalSet, opBr) && code[1].operand == pcLocal && code[2].operand == loop:
			s.steps = append(s.steps, step{plain, opBr, depth, f.table[min(next.operand, len(f.table)-1)]})
			plain, code = nil, code[3:]
			continue
		case (next.op == opBr || next.op == opBrIf) && next.operand == outer:
			s.steps = append(s.steps, step{plain, next.op, depth, unwind})
			plain, code = nil, code[1:]
			continue
		case (next.op == opBr || next.op == opBrIf) && next.operand >= depth, next.op == opBrTable:
			return nil, false
		case next.op >= opBlock && next.op <= opIf:
			depth++
		case next.op == opEnd:
			depth--
		}
		plain, code = appendSimplified(plain, code)
	}
	s.steps = append(s.steps, step{code: plain})
	return code, true
}

// appendSimplified appends the next instruction or few. Go works out every address in 64 bits and then
// narrows it; in 32 bits it is shorter, and wasm-opt can fold it into the load or store.
func appendSimplified(out []byte, code []instruction) (_ []byte, rest []instruction) {
	offsetAt := func(i int) bool { // a constant of up to four bytes fits in 32 bits
		return startsWith(code[i:], opI64Const, opI64Add, opI32Wrap) && len(code[i].code) <= 1+4
	}
	switch {
	case code[0].op == opNop:
		return out, code[1:]
	case startsWith(code, opI64Extend, opI32Wrap):
		return out, code[2:]
	case code[0].op == opI64Extend && offsetAt(1):
		return append(append(append(out, opI32Const), code[1].code[1:]...), opI32Add), code[4:]
	case offsetAt(0):
		return append(append(append(out, opI32Wrap, opI32Const), code[0].code[1:]...), opI32Add), code[3:]
	}
	return append(out, code[0].code...), code[1:]
}

func appendCode(out []byte, code []instruction) []byte {
	for _, i := range code {
		out = append(out, i.code...)
	}
	return out
}
