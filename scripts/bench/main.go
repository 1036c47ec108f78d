//go:build linux

// Command bench times whole processes side by side, and prints a Markdown table.
//
//	go run ./scripts/bench [-peer path/to/llvm-downgrade] [-runs 51] [-only REGEXP]
//
// It needs the tools that scripts/tools installs, and an idle machine.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"

	"github.com/devlib/devlib/internal/testenv"
)

func main() {
	peer := flag.String("peer", "", "the llvm-downgrade program to compare with")
	runs := flag.Int("runs", 51, "how often to run each command")
	only := flag.String("only", "", "run only the jobs whose names match this")
	generate := flag.Bool("generate", false, "only write a module: the arguments are its functions, instructions in each, and file")
	flag.Parse()
	log.SetFlags(0)
	if *generate {
		check(writeModule(flag.Args()))
		return
	}
	wanted, err := regexp.Compile(*only)
	check(err)
	tools, err := testenv.Root()
	check(err)
	work, err := os.MkdirTemp("", "devlib-bench")
	check(err)
	defer os.RemoveAll(work)
	check(os.Setenv("DEVLIB_CACHE", filepath.Join(work, "cache")))
	check(os.Setenv("DEVLIB_MIRROR", filepath.Join(tools, "mirror")))

	s := suite{tools: tools, work: work, peer: *peer}
	check(s.build())
	fmt.Println("| Job | devlib | Compared with | Speed-up | Memory | LLVM 22 `opt` |")
	fmt.Println("|---|---|---|---|---|---|")
	for _, j := range s.jobs() {
		if wanted.MatchString(j.name) {
			row, err := j.measure(*runs)
			check(err)
			fmt.Println(row)
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
