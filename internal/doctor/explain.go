package doctor

import (
	"cmp"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/devlib/devlib/internal/target"
)

// Explanation names the cause of one error message.
type Explanation struct {
	// Message is the part of the text that was recognised.
	Message string `json:"message"`
	Cause   string `json:"cause"`
	// Fix is a command. Words in capitals are for the user to fill in.
	Fix string `json:"fix"`
}

// nearby is a few lines of a log, in bytes.
const nearby = 400

// Explain returns the causes of the errors in a compiler's or driver's output.
func Explain(text string) []Explanation {
	text = strings.ReplaceAll(text, "\x00", "")                             // what UTF-16, as PowerShell saves a log, adds to ASCII
	text = regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(text, "") // colours
	lines, lowered := slices.Collect(strings.Lines(text)), slices.Collect(strings.Lines(strings.ToLower(text)))
	starts := make([]int, len(lines))
	for i := 1; i < len(lines); i++ {
		starts[i] = starts[i-1] + len(lines[i-1])
	}
	var found []Explanation
	for _, s := range symptoms {
		tree, _ := syntax.Parse(s.pattern, syntax.Perl) // it compiles
		pattern, words, explained := regexp.MustCompile(s.pattern), cues(tree), false
		for i, line := range lines {
			if !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lowered[i], word) }) {
				continue
			}
			match := pattern.FindStringSubmatchIndex(line)
			if match == nil {
				continue
			}
			lines[i] = pattern.ReplaceAllLiteralString(line, "") // so that no later, wider row explains it again
			if !explained {
				// Only the lines nearby count: a long log may build for both vendors.
				around := text[max(0, starts[i]+match[0]-nearby):min(len(text), starts[i]+match[1]+nearby)]
				cause := pattern.ExpandString(nil, s.cause, line, match)
				found, explained = append(found, Explanation{line[match[0]:match[1]], string(cause), fill(s.fix, blanksIn(around))}), true
			}
		}
	}
	return found
}

// cues returns words in lower case, of which every match of a pattern holds
// one. Looking for them first is many times quicker than matching each line.
func cues(pattern *syntax.Regexp) (words []string) {
	shortest := func(words []string) int {
		return len(slices.MinFunc(words, func(a, b string) int { return len(a) - len(b) }))
	}
	switch pattern.Op {
	case syntax.OpLiteral:
		return []string{strings.ToLower(string(pattern.Rune))}
	case syntax.OpAlternate:
		for _, choice := range pattern.Sub {
			words = append(words, cues(choice)...)
		}
		return words
	case syntax.OpConcat, syntax.OpCapture:
		words = []string{""}
		for _, part := range pattern.Sub {
			if own := cues(part); shortest(own) > shortest(words) {
				words = own
			}
		}
		return words
	default:
		return []string{""}
	}
}

// blanksIn returns what a text says about the library, the LLVM and the GPU.
func blanksIn(text string) map[string]string {
	group := func(pattern string) string {
		match := regexp.MustCompile(pattern).FindStringSubmatch(text)
		return cmp.Or(append(match, "", "")[1:]...)
	}
	blanks := map[string]string{"N": group(`Reader: '(?:LLVM)? ?(\d+)\.|\b(?:clang|llc|opt|llvm|lld)-(\d\d?)\b`)}
	if gpu, err := target.ParseGPU(group(`\b(gfx\w+|sm_\w+)`)); err == nil {
		blanks["ARCH"] = gpu.Name
	}
	switch {
	case group(`(?i)(rocm|amdgcn|amdgpu|ocml|ockl|oclc_|\bgfx\d)`) != "":
		blanks["LIBRARY"] = "rocm"
	case group(`(?i)(libdevice|nvvm|nvptx|cuda|ptxas|__nv_|\bsm_\d)`) != "":
		blanks["LIBRARY"] = "cuda"
	}
	return blanks
}

func fill(command string, blanks map[string]string) string {
	var words []string
	for word := range strings.FieldsSeq(command) {
		words = append(words, cmp.Or(blanks[word], word))
	}
	return strings.Join(words, " ")
}
