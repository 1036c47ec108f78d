package cache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// The files that a view may have at its top, beside links and directories.
const (
	ViewToolkitFile = ".devlib-toolkit"
	ViewVersionFile = "version.txt"
)

// ViewDraftPrefix begins the name of a directory in which a view is being made.
const ViewDraftPrefix = "new-"

// Views returns the directory for trees of links into entries, which their
// makers can make again at any time.
func (c *Cache) Views() string { return c.path(viewsDir) }

// sweepViews deletes all views, or only those whose entry is gone.
func (c *Cache) sweepViews(all bool) error {
	names, err := c.names(viewsDir)
	for _, name := range names {
		switch dir := c.path(viewsDir, name); {
		case strings.HasPrefix(name, ViewDraftPrefix):
			// Making a view takes no lock, and only a moment.
			if info, statErr := os.Lstat(dir); all || statErr == nil && time.Since(info.ModTime()) > time.Hour {
				err = errors.Join(err, os.RemoveAll(dir))
			}
		case Key(name).valid():
			err = errors.Join(err, c.sweepView(dir, all))
		}
	}
	return err
}

func (c *Cache) sweepView(dir string, doomed bool) error {
	var others []string // a view stands for a toolkit, and people install into those
	err := filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		if to, err := os.Readlink(path); err == nil {
			doomed = doomed || isLostEntry(to)
		} else if name, _ := filepath.Rel(dir, path); name != ViewToolkitFile && name != ViewVersionFile {
			others = append(others, name)
		}
		return nil
	})
	if err != nil || !doomed {
		return err
	}
	if err := c.setAside(dir, others); err != nil {
		return err
	}
	return os.RemoveAll(dir)
}

// isLostEntry reports whether path was an entry, of this cache or another.
// Other links may dangle: they lead to the toolkit of whichever machine made them.
func isLostEntry(path string) bool {
	if filepath.Base(filepath.Dir(path)) != entriesDir || !Key(filepath.Base(path)).valid() {
		return false
	}
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}
