package project

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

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

// VendoredDir returns where Vendor puts an install.
func (s Synced) VendoredDir(root string) string {
	return filepath.Join(root, s.TargetName, s.Build.Library)
}

// Vendor copies installs into root, and takes out the copies that the lock no
// longer has. It refuses a directory that holds someone else's files.
func (p *Project) Vendor(root string, installs []Synced) error {
	stale, err := p.staleCopies(root)
	if err != nil {
		return err
	}
	for _, dir := range stale {
		if err := checkUnedited(dir); err != nil {
			return err
		}
	}
	for _, s := range installs {
		dir := s.VendoredDir(root)
		list, err := readList(dir)
		if err != nil {
			return err
		}
		if others, err := cache.Added(dir, list); err != nil {
			return err
		} else if len(others) > 0 {
			return fmt.Errorf("devlib did not put %s there: move it, or choose another directory", filepath.Join(dir, others[0]))
		}
	}
	for _, dir := range stale {
		if err := removeCopy(dir); err != nil {
			return err
		}
		// Each stays if the user has files in it.
		_, _ = os.Remove(dir), os.Remove(filepath.Dir(dir))
	}
	for _, s := range installs {
		dir := s.VendoredDir(root)
		if len(checkCopy(dir, s.Digest)) == 0 {
			continue
		}
		if err := removeCopy(dir); err != nil {
			return err
		}
		if err := writeCopy(dir, s.Installed); err != nil {
			return err
		}
	}
	return nil
}

// CheckVendored compares root with the lock's results for one target, or with
// "" for all. It uses neither the cache nor the network, and returns the faults.
func (p *Project) CheckVendored(root, targetName string) ([]string, error) {
	results, err := p.results(targetName)
	if err != nil {
		return nil, err
	}
	faults := []string{}
	for _, r := range results {
		faults = append(faults, checkCopy(filepath.Join(root, r.Target, r.Library), r.SHA256)...)
	}
	stale, err := p.staleCopies(root)
	for _, dir := range stale {
		faults = append(faults, dir+" is not in "+LockName)
	}
	return faults, err
}

func (p *Project) staleCopies(root string) ([]string, error) {
	lock, err := p.Lock()
	if err != nil {
		return nil, err
	}
	lists, err := fs.Glob(os.DirFS(root), "*/*/"+listName)
	var stale []string
	locked := byName(lock.Results)
	for _, list := range lists {
		targetName, library, _ := strings.Cut(path.Dir(list), "/")
		// A link is the user's, and so is what it leads to.
		if dir := filepath.Join(root, targetName, library); locked[resultName{library, targetName}] == nil && !isLink(dir) && !isLink(filepath.Dir(dir)) {
			stale = append(stale, dir)
		}
	}
	return stale, err
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// checkUnedited refuses a copy that is about to go for good, if it holds someone's work.
func checkUnedited(dir string) error {
	list, err := readList(dir)
	for _, file := range list {
		name := filepath.Join(dir, file.Name)
		if sum, err := cache.HashFile(name); err == nil && sum != file.SHA256 {
			return fmt.Errorf("%s is not in %s, and %s has been edited: move it or delete it", dir, LockName, file.Name)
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
