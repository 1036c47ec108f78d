//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// suite knows where the programs and their inputs are.
type suite struct{ tools, work, peer string }

func (s suite) at(name string) string   { return filepath.Join(s.work, name) }
func (s suite) llvm(tool string) string { return filepath.Join(s.tools, "llvm/22/bin", tool) }
func (s suite) library(path string) string {
	return filepath.Join(s.tools, "libs", path)
}

const kernel = `target triple = "nvptx64-nvidia-cuda"
declare float @__nv_sinf(float)
declare double @__nv_pow(double, double)
define ptx_kernel void @kernel(ptr %out, float %x) {
  %sine = call float @__nv_sinf(float %x)
  %wide = fpext float %sine to double
  %power = call double @__nv_pow(double %wide, double %wide)
  store double %power, ptr %out
  ret void
}`

func (s suite) build() error {
	err := errors.Join(
		os.WriteFile(s.at("empty.go"), []byte("package main\nfunc main() {}\n"), 0o666),
		os.WriteFile(s.at("kernel.ll"), []byte(kernel), 0o666))
	if err != nil {
		return err
	}
	steps := commands{
		{"env", "CGO_ENABLED=0", "go", "build", "-o", s.at("built/devlib"), "github.com/devlib/devlib/cmd/devlib"},
		{"go", "build", "-o", s.at("built/empty"), s.at("empty.go")},
		// How a program got into the page cache moves its start by up to a millisecond, so all are installed alike.
		{"install", s.at("built/devlib"), s.at("built/empty"), s.work},
		{s.llvm("llvm-as"), s.at("kernel.ll")},
	}
	if s.peer != "" {
		steps = append(steps, []string{"install", s.peer, s.at("peer")})
	}
	_, err = steps.run()
	return err
}

func (s suite) jobs() []job {
	devlib := func(args ...string) commands { return commands{append([]string{s.at("devlib")}, args...)} }
	rocm, _ := filepath.Glob(s.library("rocm-6.0/*.bc"))
	directory := s.convert("ROCm 6.0, all files, to 15", s.library("rocm-6.0"), "15", rocm...)
	install := devlib("install", "rocm@6.0", "--llvm", "15")
	empty := commands{{s.at("empty")}}
	libdevice := s.library("cuda-12.4/libdevice.10.bc")
	jobs := []job{
		s.convert("ocml.bc to 15", s.library("rocm-6.0/ocml.bc"), "15"),
		s.convert("libdevice to 15", s.library("cuda-13.0/libdevice.10.bc"), "15"),
		s.convert("opencl.bc to 15", s.library("rocm-6.0/opencl.bc"), "15"),
		s.convert("opencl.bc to 14, typed", s.library("rocm-6.0/opencl.bc"), "14"),
		s.convert("libclc 19 amdgcn to 15", s.library("libclc-19/amdgcn--amdhsa.bc"), "15"),
		s.convert("libclc 22 amdgcn to 18", s.library("libclc-22/amdgcn-amd-amdhsa.bc"), "18"),
		directory,
		{name: "`install rocm@6.0`, empty cache", reset: devlib("cache", "clean"), devlib: install, rival: directory.rival, rivalName: "peer, unpacked files"},
		{name: "`install`, cached", setup: install, devlib: install, rival: empty, rivalName: "empty Go program"},
		{name: "`path`", setup: install, devlib: devlib("path", "rocm@6.0", "--llvm", "15"), rival: empty, rivalName: "empty Go program"},
		{
			name: "`link` a kernel with libdevice", setup: devlib("install", "cuda@12.4", "--llvm", "22"), rivalName: "llvm-link and opt",
			devlib: devlib("link", s.at("kernel.bc"), "--with", "cuda@12.4", "--llvm", "22", "--arch", "sm_80", "-o", s.at("out.bc")),
			rival: commands{
				{s.llvm("llvm-link"), "--only-needed", s.at("kernel.bc"), libdevice, "-o", s.at("linked.bc")},
				{s.llvm("opt"), "-passes=internalize,globaldce", "-internalize-public-api-list=kernel", s.at("linked.bc"), "-o", s.at("opt.bc")},
			},
		},
	}
	for _, shape := range [][2]int{{32_000, 50}, {320_000, 50}, {1, 1_350_000}, {1, 13_500_000}} {
		j := s.convert(fmt.Sprintf("%d × %d instructions to 14", shape[0], shape[1]), s.at("generated.bc"), "14")
		j.setup = commands{{os.Args[0], "-generate", fmt.Sprint(shape[0]), fmt.Sprint(shape[1]), s.at("generated.bc")}}
		j.slow, j.opt = true, nil
		jobs = append(jobs, j)
	}
	return jobs
}

// convert is the job of converting a file or, given its files, a directory.
func (s suite) convert(name, in, llvm string, files ...string) job {
	out := s.at("converted")
	if files == nil {
		files, out = []string{in}, s.at("out.bc")
	}
	j := job{name: name, rivalName: "peer", devlib: commands{{s.at("devlib"), "convert", in, "-o", out, "--llvm", llvm, "--library"}}}
	// Replacing a file makes some file systems wait for the disk.
	j.reset = commands{{"rm", "-rf", out, s.at("peer.bc"), s.at("opt.bc")}}
	for _, file := range files {
		j.opt = append(j.opt, []string{s.llvm("opt"), "-disable-verify", file, "-o", s.at("opt.bc")})
		if s.peer != "" {
			j.rival = append(j.rival, []string{s.at("peer"), file, "-o", s.at("peer.bc"), "--bitcode-version", llvm + ".0"})
		}
	}
	return j
}
