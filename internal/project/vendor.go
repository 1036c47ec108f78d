package project

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/devlib/devlib/cache"
)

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
		if err := checkUnedited(dir, nil); err != nil {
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
		if err := checkUnedited(dir, s.Files); err != nil {
			return err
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
