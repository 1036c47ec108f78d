// Package convert applies the patches to files and directories.
package convert

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/devlib/devlib/internal/atomicfile"
	"github.com/devlib/devlib/internal/bitcode"
	"github.com/devlib/devlib/internal/parallel"
	"github.com/devlib/devlib/internal/target"
	"github.com/devlib/devlib/patches"
)

// Result is the conversion of one file.
type Result struct {
	Input  string `json:"input"`
	Output string `json:"output"`
	patches.Report

	size  int64
	draft *atomicfile.Draft
}

// Path converts a file, or the .bc files in a directory. It changes no output
// until all have converted, and replaces each whole. library asks for all the
// patches that suit only a library.
func Path(in, out string, t target.Target, library bool) ([]*Result, error) {
	results, err := plan(in, out)
	if err != nil {
		return nil, err
	}
	newDirs := missingDirs(filepath.Dir(results[0].Output))
	// The largest go first, so that the small ones fill the gaps.
	queue := slices.SortedStableFunc(slices.Values(results), func(a, b *Result) int { return cmp.Compare(b.size, a.size) })
	err = parallel.For(len(queue), func(_, i int) error { return queue[i].convert(t, library) })
	if err == nil {
		err = parallel.For(len(queue), func(_, i int) error { return queue[i].draft.Commit() })
	}
	if err != nil {
		for _, r := range results {
			r.draft.Discard()
		}
		for _, dir := range newDirs {
			os.Remove(dir) // only if it is empty
		}
		return nil, err
	}
	return results, nil
}

func (r *Result) convert(t target.Target, library bool) error {
	m, err := bitcode.ReadPath(r.Input)
	if err != nil {
		return err
	}
	wanted := patches.LibraryPatchesFor(m)
	if library {
		wanted = patches.LibraryPatches()
	}
	if r.Report, err = patches.Apply(m, t, wanted...); err != nil {
		return fmt.Errorf("%s: %w", r.Input, err)
	}
	if err := os.MkdirAll(filepath.Dir(r.Output), 0o777); err != nil {
		return err
	}
	r.draft, err = atomicfile.NewDraft(r.Output, func(file io.WriterAt) error {
		if err := bitcode.WriteTo(file, m, r.Target); err != nil {
			return fmt.Errorf("%s: %w", r.Input, err)
		}
		return nil
	})
	return err
}

// missingDirs returns those of dir and its parents that do not exist, innermost first.
func missingDirs(dir string) (missing []string) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, dir)
	}
	return missing
}

func plan(in, out string) (results []*Result, err error) {
	info, err := os.Stat(in)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		if dir, err := os.Stat(out); err == nil && dir.IsDir() {
			out = filepath.Join(out, filepath.Base(in))
		}
		return []*Result{{Input: in, Output: out}}, nil
	}
	entries, err := os.ReadDir(in)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if name := entry.Name(); strings.EqualFold(filepath.Ext(name), ".bc") {
			info, err := os.Stat(filepath.Join(in, name))
			if err != nil {
				return nil, err
			}
			results = append(results, &Result{Input: filepath.Join(in, name), Output: filepath.Join(out, name), size: info.Size()})
		}
	}
	if len(results) == 0 {
		return nil, fmt.Errorf("%s holds no .bc file", in)
	}
	return results, nil
}
