package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
)

// examples lays out the command lines of a help page.
func examples(lines ...string) string { return "  " + strings.Join(lines, "\n  ") }

func isOperator(cmd *cobra.Command) bool { return slices.Contains(catalog.Families, cmd.GroupID) }

// printUsage is the help below a command's description. Unlike cobra's own it gives the
// operators a few lines in all, and not one each, and it breaks the flags' lines.
func (a *app) printUsage(cmd *cobra.Command) error {
	var page []string
	section := func(title, body string) {
		if body != "" {
			page = append(page, title+":\n"+strings.TrimRight(body, "\n")+"\n")
		}
	}
	usage := "  " + cmd.UseLine()
	if cmd.HasAvailableSubCommands() {
		usage += "\n  " + cmd.CommandPath() + " [command]"
	}
	section("Usage", usage)
	section("Examples", cmd.Example)

	var others strings.Builder
	operators := map[string][]string{}
	for _, sub := range cmd.Commands() {
		switch {
		case sub.Hidden:
		case isOperator(sub):
			operators[sub.GroupID] = append(operators[sub.GroupID], sub.Name())
		default:
			fmt.Fprintf(&others, "  %-10s  %s\n", sub.Name(), sub.Short)
		}
	}
	section("Commands", others.String())
	for _, family := range catalog.Families {
		if names := operators[family]; names != nil {
			section(family, examples(strings.Split(ansi.Wordwrap(strings.Join(names, ", "), a.columns-2, ""), "\n")...))
		}
	}

	section("Flags", cmd.LocalFlags().FlagUsagesWrapped(a.columns))
	section("Global Flags", cmd.InheritedFlags().FlagUsagesWrapped(a.columns))
	if cmd.HasAvailableSubCommands() {
		page = append(page, fmt.Sprintf("Use \"%s [command] --help\" to see what one does and takes.\n", cmd.CommandPath()))
	}
	_, err := fmt.Fprint(cmd.OutOrStderr(), strings.Join(page, "\n"))
	return err
}
