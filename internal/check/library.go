package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/devlib/devlib/internal/bitcode"
	"github.com/devlib/devlib/internal/ir"
	"github.com/devlib/devlib/internal/link"
	"github.com/devlib/devlib/internal/parallel"
	"github.com/devlib/devlib/internal/probe"
	"github.com/devlib/devlib/internal/target"
	"github.com/devlib/devlib/internal/toolchain"
)

// library is what devlib itself reads in the files that get linked.
type library struct {
	files []file // in link order
	graph graph
}

type file struct {
	path     string
	exports  []string
	imports  []string
	controls []control
	// builtFor lists the functions that name their GPU.
	builtFor map[mode][]string
	twins    map[string][]string // see findTwins
}

// mode is a GPU, and a wave size or 0.
type mode struct {
	gpu  string
	wave int
}

// load has the compiler, and then devlib, read each file.
func (c *checker) load(ctx context.Context) (findings, error) {
	paths := c.rig.Linked()
	modules, failures := make([]*ir.Module, len(paths)), make([]error, len(paths))
	_ = parallel.For(len(paths), func(_, i int) error { // each file's failure is wanted
		modules[i], failures[i] = c.loadFile(ctx, paths[i])
		return nil
	})
	var faults findings
	for i, path := range paths {
		if toolchain.IsMissing(failures[i]) || ctx.Err() != nil {
			return nil, errors.Join(failures[i], ctx.Err())
		}
		switch {
		case failures[i] != nil:
			faults.add(Unreadable, failures[i].Error(), filepath.Base(path))
		case path == c.rig.Libdevice: // its own exports are not checked
			c.library.files = append(c.library.files, file{path: path})
			c.library.graph.add(modules[i])
		default:
			c.library.add(path, modules[i])
		}
	}
	return faults, nil
}

func (c *checker) loadFile(ctx context.Context, path string) (*ir.Module, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if err := c.verify(ctx, path, data); err != nil {
		return nil, err
	}
	m, err := bitcode.Read(data)
	if err == nil && m.Triple != "" && target.MachineOf(m.Triple) != c.rig.GPU.Machine {
		err = fmt.Errorf("its triple is %s, which %s cannot run", m.Triple, c.rig.GPU)
	}
	return m, err
}

func (c *checker) verify(ctx context.Context, path string, data []byte) error {
	if llvm, ok := c.Compiler.(*toolchain.LLVM); ok {
		return llvm.Verify(ctx, data)
	}
	// libNVVM reads a file only on the way to compiling, and for a GPU that it knows.
	if toolchain.RequireGPU(ctx, c.Compiler, c.GPU) != nil {
		return nil //nolint:nilerr // the next step says so
	}
	job, err := c.rig.Job(probe.NewModule(c.GPU))
	if err == nil {
		job.Libraries = []string{path}
		_, err = c.Compiler.Compile(ctx, job)
	}
	return err
}

func (l *library) add(path string, m *ir.Module) {
	f := file{path: path, builtFor: map[mode][]string{}}
	for g := range m.Globals() {
		if cpu, named := m.FindText(g.Attrs, "target-cpu"); named && g.Body != nil {
			own := mode{cpu, link.WaveOf(m, g)}
			f.builtFor[own] = append(f.builtFor[own], g.Name)
		}
		switch {
		case g.IsDeclaration():
			f.imports = append(f.imports, g.Name)
		case g.Linkage.IsLocal() || l.defines(g.Name):
		case link.IsControl(g):
			if value, ok := m.IntOf(g.Init); ok {
				f.controls = append(f.controls, control{g.Name, value})
			}
		case g.Body != nil, g.Kind == ir.Alias && m.Type(g.ValueType).Kind == ir.FuncKind:
			f.exports = append(f.exports, g.Name)
		}
	}
	if slices.Sort(f.exports); len(f.exports) > manyExports {
		f.twins = findTwins(m, f.exports)
	}
	l.files = append(l.files, f)
	l.graph.add(m)
}

func (l *library) defines(name string) bool {
	s := l.graph.linked[name]
	return s != nil && s.defined
}

// isOpenCLLayer reports whether a file is the layer that ROCm's OpenCL runtime
// puts over the libraries proper.
func (f file) isOpenCLLayer() bool { return filepath.Base(f.path) == "opencl.bc" }

func pathsOf(files []file) []string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.path
	}
	return paths
}
