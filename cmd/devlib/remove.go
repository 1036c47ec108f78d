package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/devlib/devlib"
	"github.com/devlib/devlib/internal/project"
	"github.com/devlib/devlib/registry"
)

func newRemoveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "remove SPEC...",
		Aliases: []string{"uninstall"},
		Short:   "Take libraries out of devlib.toml, or delete their installs",
		Long: `In a project, and with no target flags, remove takes libraries out of devlib.toml
and devlib.lock, and leaves the cache as it is.

Otherwise, and always when called as "uninstall", it deletes the installs of
every build that a SPEC matches: for the target that the flags give, or for all
targets if they give none. The downloads stay until "devlib cache prune".`,
		Example: "  devlib remove rocm@6.0 --llvm 15\n  devlib remove cuda",
		Args:    cobra.MinimumNArgs(1),
	}
	targets := addSpecFlags(cmd)
	cmd.RunE = withClient(func(cmd *cobra.Command, client *devlib.Client, args []string) error {
		specs, err := parseSpecs(cmd, args)
		if err != nil {
			return err
		}
		if cmd.CalledAs() == "remove" && !targets.anyGiven(cmd) && targetName(cmd) == "" {
			if p, err := findProjectIfAny(cmd); err != nil {
				return err
			} else if p != nil {
				return removeFromProject(cmd, client, p, specs)
			}
		}
		return removeInstalls(cmd, client, targets, specs)
	})
	return cmd
}

// removeFromProject is what remove does in a project. The cache keeps the files.
func removeFromProject(cmd *cobra.Command, client *devlib.Client, p *project.Project, specs []registry.Spec) error {
	lock, err := p.Lock()
	if err != nil {
		return err
	}
	const advice = "to delete installs from the cache, use `devlib uninstall`"
	for _, spec := range specs {
		if pin := lock.Pin(spec.Name); pin != nil && !spec.Matches(pin.Build) {
			return fmt.Errorf("the project has %s, not %s; %s", pin.Build, spec, advice)
		}
		if err := p.Manifest.RemoveLibrary(spec.Name); err != nil {
			return fmt.Errorf("%w; %s", err, advice)
		}
	}
	if err := relock(cmd, client, p, project.Update{}); err != nil {
		return err
	}
	return printLock(cmd, p)
}

func removeInstalls(cmd *cobra.Command, client *devlib.Client, targets *targetFlags, specs []registry.Spec) error {
	doomed, err := listInstalls(cmd, client, targets, specs)
	if err != nil {
		return err
	}
	for _, spec := range specs {
		if !slices.ContainsFunc(doomed, func(i *devlib.Installed) bool { return spec.Matches(i.Build) }) {
			return fmt.Errorf("nothing installed matches %s: see `devlib list`", spec)
		}
	}
	for _, installed := range doomed {
		if err := client.Cache().Remove(cmd.Context(), installed.Key); err != nil {
			return err
		}
	}
	return printInstalls(cmd, doomed)
}
