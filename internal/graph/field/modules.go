package field

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
)

// module is one of a PyTorch printout:
//
//	Net(
//	  (conv1): Conv2d(1, 6, kernel_size=(5, 5), stride=(1, 1))
//	  (blocks): ModuleList(
//	    (0-2): 3 x ReLU()
//	  )
//	)
type module struct {
	class, name string
	path        string // the names from the root down, as in "blocks.1"
	// arguments are in lower case, by key or else by place, as in "0". A tuple's numbers are joined by x.
	arguments map[string]string
	children  []*module
}

// mostModules bounds those of a printout, with their repeats. It also bounds how deep they nest.
const mostModules = 8 * MostLayers

var (
	anyChild = regexp.MustCompile(`\([\w-]+\)\s*:\s*(\d+ x )?\w+\(`)
	// opening is a class at the start of a line, or after a size or a notebook's "Out[1]:".
	opening = regexp.MustCompile(`(?m)(?:^|[\d:,]\s)\s*"?([A-Za-z_]\w*)\((?:\s*$|\s*\([\w-]+\)\s*:)`)
	child   = regexp.MustCompile(`^\(([\w-]+)\)\s*:\s*(?:(\d+) x )?(\w+)\(`)
	tidy    = strings.NewReplacer("(", "", ")", "", "[", "", "]", "", "'", "", `"`, "", ",", "x")
)

// IsPrintout reports whether a text looks like what PyTorch's print(model) writes.
func IsPrintout(text string) bool { return anyChild.MatchString(text) }

// scanner reads a printout. Line breaks and indentation mean nothing to it.
type scanner struct {
	rest    string
	modules int
}

// readModules returns the root of a printout, and the text before and after it.
func readModules(text string) (root *module, before, after string, err error) {
	at := opening.FindStringSubmatchIndex(text)
	if at == nil || anyChild.MatchString(text[:at[2]]) {
		return nil, "", "", errors.New(`its first line, such as "Sequential(", is missing`)
	}
	root = &module{class: text[at[2]:at[3]]}
	s := scanner{rest: text[at[3]+1:]}
	if err := s.body(root); err != nil {
		return nil, "", "", err
	}
	if IsPrintout(s.rest) {
		return nil, "", "", fmt.Errorf("more modules follow the end of %s; give one model, from its first line to its last",
			root.class)
	}
	return root, text[:at[2]], s.rest, nil
}

// body reads up to the parenthesis that closes a module.
func (s *scanner) body(m *module) error {
	s.modules++
	if s.modules > mostModules {
		return errTooLong
	}
	m.arguments = map[string]string{}
	for {
		s.rest = strings.TrimLeft(s.rest, ", \t\r\n")
		switch head := child.FindStringSubmatch(s.rest); {
		case s.rest == "":
			return fmt.Errorf("it ends inside %v; a closing parenthesis is missing", m)
		case s.rest[0] == ')':
			s.rest = s.rest[1:]
			return nil
		case head != nil:
			if err := s.children(m, head); err != nil {
				return err
			}
		case strings.HasPrefix(s.rest, "...") || strings.HasPrefix(s.rest, "…"):
			return fmt.Errorf("some of %v is left out, at %s", m, words.Quote("..."))
		default:
			if err := s.argument(m); err != nil {
				return err
			}
		}
	}
}

// children reads one child, as many times as it is repeated.
func (s *scanner) children(m *module, head []string) error {
	text, name, count := s.rest[len(head[0]):], head[1], 1
	if head[2] != "" {
		count, _ = strconv.Atoi(head[2]) // One that is too large becomes the largest.
	}
	start, _, _ := strings.Cut(name, "-")
	first, _ := strconv.Atoi(start)
	if count < 1 || count > MostLayers || len(m.path) > mostPath {
		return fmt.Errorf("%v repeats or nests its modules beyond what a stack can hold", m)
	}
	for i := range count {
		if count > 1 {
			name = strconv.Itoa(first + i)
		}
		c := &module{class: head[3], name: name, path: strings.TrimPrefix(m.path+"."+name, ".")}
		s.rest, m.children = text, append(m.children, c)
		if err := s.body(c); err != nil {
			return err
		}
	}
	return nil
}

// mostPath bounds the length of a module's path.
const mostPath = 1 << 10

func (s *scanner) argument(m *module) error {
	end := 0
	for depth := 0; end < len(s.rest); end++ {
		c := s.rest[end]
		if depth <= 0 && (c == ',' || c == ')' || c == '\n') {
			break
		}
		switch c {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		}
	}
	text := s.rest[:end]
	s.rest = s.rest[end:]
	if strings.Contains(text, "):") || len(m.children) > 0 { // A module must not be lost as an argument.
		return fmt.Errorf("%s in %v is not a module, as in (0): ReLU()", words.Quote(text), m)
	}
	key, value, found := strings.Cut(strings.ToLower(strings.Join(strings.Fields(text), "")), "=")
	if !found {
		key, value = strconv.Itoa(len(m.arguments)), key
	}
	m.arguments[key] = strings.TrimSuffix(tidy.Replace(value), "x")
	return nil
}

// String names the module in a message.
func (m *module) String() string {
	if m.path == "" {
		return m.class
	}
	return m.path + " (" + m.class + ")"
}

// child returns nil if there is none of the name.
func (m *module) child(name string) *module {
	if i := slices.IndexFunc(m.children, func(c *module) bool { return c.name == name }); i >= 0 {
		return m.children[i]
	}
	return nil
}

// has reports whether the module has children of all these names.
func (m *module) has(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return m.child(name) == nil })
}

// leaves lists the modules without children, in the order of printing.
func (m *module) leaves() (leaves []*module) {
	if len(m.children) == 0 {
		return []*module{m}
	}
	for _, c := range m.children {
		leaves = append(leaves, c.leaves()...)
	}
	return leaves
}
