package main

import (
	"github.com/spf13/cobra"
)

// commandGroup is one heading of the help page.
type commandGroup struct {
	title    string
	commands []command
}

type command struct {
	name   string
	create func() *cobra.Command
}

func commandGroups() []commandGroup {
	return []commandGroup{
		{"Libraries:", []command{
			{"install", newInstallCommand},
			{"path", newPathCommand},
			{"list", newListCommand},
			{"search", newSearchCommand},
			{"info", newInfoCommand},
			{"remove", newRemoveCommand},
		}},
		{"Your own bitcode:", []command{
			{"convert", newConvertCommand},
			{"link", newLinkCommand},
			{"inspect", newInspectCommand},
		}},
		{"Verifying:", []command{
			{"check", newCheckCommand},
			{"accuracy", newAccuracyCommand},
			{"bench", newBenchCommand},
			{"diff", newDiffCommand},
			{"doctor", newDoctorCommand},
		}},
		{"Projects and compilers:", []command{
			{"add", newAddCommand},
			{"lock", newLockCommand},
			{"sync", newSyncCommand},
			{"vendor", newVendorCommand},
			{"env", newEnvCommand},
			{"run", newRunCommand},
			{"flags", newFlagsCommand},
		}},
		{"Managing:", []command{
			{"cache", newCacheCommand},
			{"mirror", newMirrorCommand},
			{"registry", newRegistryCommand},
			{"version", newVersionCommand},
		}},
	}
}

// newRootCommand returns the commands that a command line may need: with none, all.
func newRootCommand(args ...string) *cobra.Command {
	root := &cobra.Command{
		Use:   "devlib",
		Short: "Install GPU device libraries for your LLVM, and check them",
		Long: `devlib gives a compiler the GPU device library it needs (ROCm device libs, CUDA
libdevice, libclc) in a form that its LLVM can read and compile to the right numbers.

Exit status: 0 done, 1 failed, 2 wrong usage, 3 a check could not be made.`,
		Example: `  devlib install rocm@6.0 --llvm 15
  devlib check cuda@13.0 --llvm 15`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().Bool("offline", false, "never use the network (also DEVLIB_OFFLINE=1)")
	root.PersistentFlags().String("project", "", "look for devlib.toml from this `directory`, not the current one")

	// Compilers run devlib as they start, where even making the other commands shows.
	for _, group := range commandGroups() {
		for _, command := range group.commands {
			if len(args) > 0 && args[0] == command.name {
				root.AddCommand(command.create())
				return root
			}
		}
	}
	root.Version = readBuildInfo().Version
	for _, group := range commandGroups() {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			cmd := command.create()
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	refuseUnknownTopics(root)
	if len(args) > 0 && args[0] == "completion" {
		root.InitDefaultCompletionCmd(args...)
		if completion, _, err := root.Find(args[:1]); err == nil {
			asParent(completion)
		}
	}
	return root
}
