package cli

import (
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is the module's, which Go records from a tag or a commit. A build
// without that record is "devel".
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

// describeBuiltins gives cobra's own commands their examples.
func describeBuiltins(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		if cmd.Name() == "completion" {
			cmd.Short = "Print a script with which a shell completes commands and flags"
		}
	}
	lines := map[string]string{
		"help":       "opexplorer help run conv2d",
		"completion": "source <(opexplorer completion bash)",
		"bash":       "source <(opexplorer completion bash)",
		"zsh":        "source <(opexplorer completion zsh)",
		"fish":       "opexplorer completion fish | source",
		"powershell": "opexplorer completion powershell | Out-String | Invoke-Expression",
	}
	for _, cmd := range root.Commands() {
		for _, cmd := range append([]*cobra.Command{cmd}, cmd.Commands()...) {
			if example, ok := lines[cmd.Name()]; ok {
				cmd.Example = examples(example)
			}
		}
	}
}
