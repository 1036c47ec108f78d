package project

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/devlib/devlib/cache"
	"github.com/devlib/devlib/internal/atomicfile"
	"github.com/devlib/devlib/internal/versioned"
	"github.com/devlib/devlib/recipes"
)

// A vendored tree has a directory TARGET/LIBRARY for each result. A list in
// each names the files that devlib put there, and only those are ever replaced.
const listName = ".devlib-vendor.json"

type vendorList struct {
	Version int64        `json:"version"`
	Files   []cache.File `json:"files"`
}

// checkUnedited refuses a copy if someone has worked on a file that is about
// to go for good, since it is not among the next ones.
func checkUnedited(dir string, next []cache.File) error {
	list, err := readList(dir)
	for _, file := range list {
		name := filepath.Join(dir, file.Name)
		if slices.ContainsFunc(next, func(f cache.File) bool { return f.Name == file.Name }) {
			continue
		}
		if sum, err := cache.HashFile(name); err == nil && sum != file.SHA256 {
			return fmt.Errorf("%s has been edited, and is no longer in %s: move it or delete it", name, LockName)
		}
	}
	return err
}

func checkCopy(dir, digest string) (faults []string) {
	list, err := readList(dir)
	switch {
	case err != nil:
		return []string{err.Error()}
	case list == nil:
		return []string{dir + " has not been vendored"}
	case recipes.Digest(list) != digest:
		return []string{dir + " holds other files than those in " + LockName}
	}
	differences, err := cache.Differences(dir, list)
	for _, line := range differences {
		faults = append(faults, dir+string(filepath.Separator)+line)
	}
	if err != nil {
		faults = append(faults, err.Error())
	}
	return faults
}

// readList returns nil for a directory that is no copy.
func readList(dir string) ([]cache.File, error) {
	name := filepath.Join(dir, listName)
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var list vendorList
	err = json.Unmarshal(data, &list)
	if err := versioned.Check(name, list.Version, format); err != nil {
		return nil, err
	}
	if err != nil || !cache.IsListing(list.Files) {
		return nil, fmt.Errorf("%s is damaged: delete its directory and vendor again", name)
	}
	return list.Files, nil
}

// The list is the last to go and the first to come, so that the next run
// knows whatever an interrupted one has left.

func removeCopy(dir string) error {
	list, err := readList(dir)
	if list == nil {
		return err
	}
	if text, _ := readFile(dir, attributesName); string(text) == attributes {
		list = append(list, cache.File{Name: attributesName})
	}
	for _, file := range append(list, cache.File{Name: listName}) {
		if err := os.Remove(filepath.Join(dir, file.Name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

const (
	attributesName = ".gitattributes"
	attributes     = "# Keeps git from changing line endings, and so hashes.\n* -text\n"
)

func writeCopy(dir string, installed *recipes.Installed) error {
	list, err := json.MarshalIndent(vendorList{format, installed.Files}, "", " ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if err := atomicfile.Write(filepath.Join(dir, listName), append(list, '\n')); err != nil {
		return err
	}
	if _, err := os.Lstat(filepath.Join(dir, attributesName)); errors.Is(err, fs.ErrNotExist) {
		if err := os.WriteFile(filepath.Join(dir, attributesName), []byte(attributes), 0o666); err != nil {
			return err
		}
	}
	for _, file := range installed.Files {
		if err := copyFile(filepath.Join(installed.Dir, file.Name), filepath.Join(dir, file.Name)); err != nil {
			return err
		}
	}
	return nil
}

// copyFile keeps a symbolic link as one: most of libclc's names are links to a few large files.
func copyFile(from, to string) error {
	if sibling, err := os.Readlink(from); err == nil {
		return os.Symlink(sibling, to)
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o666)
}
