package consumer

import (
	"fmt"
	"strings"

	"github.com/devlib/devlib/internal/target"
)

// ParseArch reads a GPU with any features, as in gfx90a:xnack-, and returns
// the GPU and the whole in clang's spelling.
func ParseArch(text string) (gpu target.GPU, arch string, err error) {
	if gpu, err = target.ParseGPU(text); err != nil {
		return gpu, "", err
	}
	arch = gpu.Name
	for _, feature := range strings.Split(strings.ToLower(strings.TrimSpace(text)), ":")[1:] {
		name := strings.TrimRight(feature, "+-")
		switch {
		case gpu.Machine != target.AMDGCN:
			return gpu, "", fmt.Errorf("%s takes no features after a colon", gpu)
		case name != "xnack" && name != "sramecc" || len(feature) != len(name)+1:
			return gpu, "", fmt.Errorf("unknown GPU feature %q: choose from xnack+, xnack-, sramecc+ and sramecc-", feature)
		case strings.Contains(arch, name):
			return gpu, "", fmt.Errorf("%q sets %s twice", text, name)
		}
		arch += ":" + feature
	}
	return gpu, arch, nil
}
