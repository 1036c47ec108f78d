package consumer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/devlib/devlib/cache"
)

// Many consumers look for a library under the root of a vendor's toolkit, and
// for ptxas, libNVVM, ld.lld and headers under the same root. So a root made
// here is a tree of links: to our library at the usual place, and to the
// machine's own toolkit for everything else.

// toolkitShape is where a vendor's toolkit is, and where its library is in it.
type toolkitShape struct {
	variables []string
	compiler  string // in the toolkit's bin
	usual     string
	library   string
	// required are the directories without which clang sees no toolkit.
	required []string
}

func (f family) shape() toolkitShape {
	if f == rocm {
		return toolkitShape{[]string{"ROCM_PATH", "ROCM_ROOT", "ROCM_HOME"}, "hipcc", "/opt/rocm", "amdgcn/bitcode", nil}
	}
	return toolkitShape{[]string{"CUDA_ROOT", "CUDA_HOME", "CUDA_PATH"}, "nvcc", "/usr/local/cuda", "nvvm/libdevice", []string{"bin", "include", "lib64"}}
}

// find returns the machine's toolkit, or "" when it has none.
func (s toolkitShape) find(getenv func(string) string) string {
	var candidates []string
	for _, name := range s.variables {
		candidates = append(candidates, getenv(name))
	}
	if compiler, err := exec.LookPath(s.compiler); err == nil {
		if real, err := filepath.EvalSymlinks(compiler); err == nil {
			candidates = append(candidates, filepath.Dir(filepath.Dir(real)))
		}
	}
	for _, dir := range append(candidates, s.usual) {
		if dir == "" {
			continue
		}
		// A root names the toolkit behind it, so that a nested run does not stack root on root.
		if behind, err := os.ReadFile(filepath.Join(dir, cache.ViewToolkitFile)); err == nil {
			dir = string(behind)
		}
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			if absolute, err := filepath.Abs(dir); err == nil {
				return absolute
			}
		}
	}
	return ""
}

// root returns a toolkit-shaped tree that holds l, making it the first time.
func (h Host) root(l Library) (string, error) {
	shape := l.family().shape()
	toolkit := shape.find(h.Getenv)
	links, err := shape.links(toolkit, l.Dir)
	if err != nil {
		return "", err
	}
	files := map[string]string{cache.ViewToolkitFile: toolkit}
	if toolkit == "" && l.family() == cuda {
		files[cache.ViewVersionFile] = "CUDA Version " + l.Version + "\n" // TVM's stand-in for nvcc --version
	}
	// Maps print in order, so the name changes exactly when the tree would.
	digest := cache.Hash(fmt.Appendf(nil, "%q %q", toolkit, links))
	for _, roots := range h.Roots {
		root := filepath.Join(roots, fmt.Sprintf("%s-%.16s", l.family(), digest))
		if exists(root) {
			return root, nil
		}
		if err = publishTree(root, links, files, shape.required); err == nil {
			return root, nil
		}
	}
	return "", fmt.Errorf("making a toolkit's layout for %s: %w", l.Name, err)
}

// links maps each path in a root to what it points to.
func (s toolkitShape) links(toolkit, library string) (map[string]string, error) {
	links := map[string]string{filepath.FromSlash(s.library): library}
	if toolkit == "" {
		return links, nil
	}
	dir := ""
	for step := range strings.SplitSeq(s.library, "/") {
		entries, err := os.ReadDir(filepath.Join(toolkit, dir))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			if path := filepath.Join(dir, entry.Name()); entry.Name() != step {
				links[path] = filepath.Join(toolkit, path)
			}
		}
		dir = filepath.Join(dir, step)
	}
	return links, nil
}

// publishTree makes root appear whole. Any number of processes may race to.
func publishTree(root string, links, files map[string]string, dirs []string) error {
	if err := os.MkdirAll(filepath.Dir(root), 0o777); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(root), cache.ViewDraftPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	tree := filepath.Join(staging, "tree")
	for path, to := range links {
		path = filepath.Join(tree, path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.Symlink(to, path)); err != nil {
			return err
		}
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(tree, name), []byte(text), 0o666); err != nil {
			return err
		}
	}
	for _, dir := range dirs {
		if err := os.Mkdir(filepath.Join(tree, dir), 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	if err := os.Rename(tree, root); err != nil && !exists(root) {
		return err
	}
	return nil
}
