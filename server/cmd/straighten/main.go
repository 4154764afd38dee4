// Command straighten rewrites the control flow of a wasm module that Go compiled: straighten IN OUT.
//
// So that a goroutine can resume anywhere, Go compiles each function as a loop round a table of its
// basic blocks. Every call and every jump goes through that table, as an indirect branch, and the
// browser's compiler can see no loops. This turns jumps into direct branches and real loops, and leaves
// the table for resuming. A function of any other shape is left as it is.
package main

import (
	"encoding/binary"
	"fmt"
	"os"
)

const (
	moduleHeaderSize = 8
	codeSection      = 10
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "straighten:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 2 {
		return fmt.Errorf("want the paths IN and OUT, got %q", args)
	}
	module, err := os.ReadFile(args[0])
	if err != nil {
		return err
	}
	return os.WriteFile(args[1], straightenModule(module), 0o644)
}

func straightenModule(module []byte) []byte {
	in := reader{module}
	out := append([]byte(nil), in.take(moduleHeaderSize)...)
	for len(in.rest) > 0 {
		id, section := in.take(1)[0], in.sized()
		if id == codeSection {
			section = straightenCode(section)
		}
		out = appendSized(append(out, id), section)
	}
	return out
}

func straightenCode(section []byte) []byte {
	in := reader{section}
	count := in.number()
	out := binary.AppendUvarint(nil, uint64(count))
	for range count {
		body := in.sized()
		if f, ok := parseFunction(body); ok {
			body = f.emit()
		}
		out = appendSized(out, body)
	}
	return out
}

func appendSized(out, content []byte) []byte {
	return append(binary.AppendUvarint(out, uint64(len(content))), content...)
}
