package scenario

import (
	"slices"
	"strings"
)

// Update returns the file's text with the results' replies written below their steps. Every other
// byte stays as it was, except that a command without a prompt gains one, as its reply needs.
func (f *File) Update(results []Result) string {
	lines := slices.Clone(f.lines)
	blocks := f.Blocks
	for _, r := range results {
		step := r.Step
		for blocks[0].End < step.Line {
			blocks = blocks[1:]
		}
		actual := r.Actual.Lines()
		if step.Kind == Send && step.bare && len(step.replyLines) == 0 {
			line := lines[step.Line-1]
			command := trimLeft(stripMargin(line, blocks[0].margin))
			lines[step.Line-1] = line[:len(line)-len(command)] + "> " + command
		}
		if slices.Equal(actual, step.Expected.sorted().Lines()) {
			continue
		}
		for _, stale := range step.replyLines {
			lines[stale-1] = ""
		}
		last := lines[step.End-1]
		ending := last[len(strings.TrimRight(last, "\r\n")):]
		var written strings.Builder
		for _, line := range actual {
			written.WriteString(blocks[0].margin + step.indent + line + ending)
		}
		lines[step.End-1] += written.String()
	}
	return strings.Join(lines, "")
}

// WithBody returns the file's text with the body of a fenced block replaced.
func (f *File) WithBody(b *Block, body string) string {
	var text strings.Builder
	text.WriteString(strings.Join(f.lines[:b.Line], ""))
	for _, line := range splitLines(body) {
		text.WriteString(b.margin + strings.TrimRight(line, "\r\n") + "\n")
	}
	text.WriteString(strings.Join(f.lines[b.End-1:], ""))
	return text.String()
}
