package devlib_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/devlib/devlib"
)

func ExampleInstall() {
	ctx := context.Background()
	installed, err := devlib.Install(ctx, "rocm@6.0", devlib.Target{LLVM: 15})
	if err != nil {
		log.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(installed.Dir, "*.bc"))
	fmt.Println(installed.Build, "has", len(files), "files")
	// Output: rocm@6.0.0:debian has 59 files
}

func ExamplePath() {
	dir, err := devlib.Path("cuda@12.4", devlib.Target{LLVM: 11})
	if errors.Is(err, devlib.ErrNotInstalled) {
		fmt.Println(err)
		return
	}
	fmt.Println(filepath.Join(dir, "libdevice.10.bc"))
	// Output: cuda@12.4.1:conda-forge is not installed for LLVM 11
}

// A Build can be stored, and installed later or elsewhere with no index.
func ExampleClient_InstallBuild() {
	client, err := devlib.NewClient(devlib.Options{Cache: os.Getenv("DEVLIB_CACHE"), Mirror: os.Getenv("DEVLIB_MIRROR")})
	if err != nil {
		log.Fatal(err)
	}
	build, err := client.Resolve(context.Background(), "rocm@>=6.2 <7")
	if err != nil {
		log.Fatal(err)
	}
	installed, err := client.InstallBuild(context.Background(), build, devlib.Target{Pristine: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(build, len(installed.LibraryFiles()) > 0)
	// Output: rocm@6.4.3:conda-forge true
}
