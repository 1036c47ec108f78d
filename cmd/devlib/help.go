package main

import (
	"strings"

	"github.com/spf13/cobra"
)

// refuseUnknownTopics makes `help` fail on a topic that is no command. Left
// to itself, cobra would answer with another page and success.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, topic []string) error {
		if _, rest, err := root.Find(topic); err != nil || len(rest) > 0 {
			return usageErrorf("there is no help on %q: `devlib help` lists the commands", strings.Join(topic, " "))
		}
		return nil
	}
}

// asParent makes cmd one that only holds others. Left to itself, cobra would
// answer a mistyped subcommand with help and success.
func asParent(cmd *cobra.Command) *cobra.Command {
	cmd.Args, cmd.RunE = cobra.NoArgs, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	return cmd
}
