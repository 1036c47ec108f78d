package project

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/devlib/devlib/internal/atomicfile"
	"github.com/devlib/devlib/internal/fetch"
	"github.com/devlib/devlib/registry"
)

// The errors of Find and CheckLock that a caller may mend.
var (
	ErrNoProject = errors.New("there is no " + ManifestName)
	ErrNoLock    = errors.New("there is no " + LockName)
	ErrStaleLock = errors.New(LockName + " does not match " + ManifestName)
)

// Project is a directory with a manifest. Changes stay in memory until Save.
type Project struct {
	Dir      string
	Manifest *Manifest

	lock *Lock // nil until it is read or made
	// onDisk has each file as it was read: nil if it was missing.
	onDisk map[string][]byte
}

// Find opens the project in dir, or else the nearest one above it.
func Find(dir string) (*Project, error) {
	start, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	for dir = start; ; dir = filepath.Dir(dir) {
		data, err := readFile(dir, ManifestName)
		switch {
		case data != nil || err != nil && !isHidden(dir):
			return open(dir, data, data, err)
		case dir == filepath.Dir(dir):
			return nil, fmt.Errorf("%w in %s or above it: start one with `devlib add`", ErrNoProject, start)
		}
	}
}

// isHidden reports whether the user may not look into a directory, as when a
// service is started in another user's home.
func isHidden(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ManifestName))
	return errors.Is(err, fs.ErrPermission)
}

// New starts an empty project in dir.
func New(dir string) (*Project, error) {
	dir, err := filepath.Abs(dir)
	return open(dir, []byte(newManifest), nil, err)
}

func open(dir string, text, onDisk []byte, err error) (*Project, error) {
	if err != nil {
		return nil, err
	}
	manifest, err := ParseManifest(text)
	if err != nil {
		return nil, fmt.Errorf("%s%c%w", dir, filepath.Separator, err)
	}
	return &Project{Dir: dir, Manifest: manifest, onDisk: map[string][]byte{ManifestName: onDisk}}, nil
}

// Lock returns the project's lock, which may be stale. A missing one is empty.
func (p *Project) Lock() (*Lock, error) {
	if p.lock != nil {
		return p.lock, nil
	}
	data, err := readFile(p.Dir, LockName)
	if err != nil {
		return nil, err
	}
	lock := &Lock{Version: format}
	if data != nil {
		if lock, err = ParseLock(data); err != nil {
			return nil, fmt.Errorf("%s%c%w\nRestore it, or delete it and run `devlib lock`", p.Dir, filepath.Separator, err)
		}
	}
	p.lock, p.onDisk[LockName] = lock.withPaths(p.absolute), data
	return p.lock, nil
}

// The lock's file names an archive inside the project from there, so that it suits every checkout.

func (p *Project) absolute(path string) string { return fetch.Resolve(p.Dir, path) }

func (p *Project) relative(path string) string {
	if inside, err := filepath.Rel(p.Dir, path); err == nil && filepath.IsLocal(inside) {
		return filepath.ToSlash(inside)
	}
	return path
}

// CheckLock fails, saying what differs, unless there is a lock of the manifest as it is.
func (p *Project) CheckLock() error {
	lock, err := p.Lock()
	if err != nil {
		return err
	}
	if p.onDisk[LockName] == nil {
		return fmt.Errorf("%w in %s: run `devlib lock`", ErrNoLock, p.Dir)
	}
	if lines := lock.differences(p.Manifest); len(lines) > 0 {
		return fmt.Errorf("%w:\n  %s\nRun `devlib lock`", ErrStaleLock, strings.Join(lines, "\n  "))
	}
	return nil
}

// Narrow returns the spec of the project's own build of a library, and its
// pin, if spec allows that build. Else a bare name means what the manifest asks.
func (p *Project) Narrow(spec registry.Spec) (registry.Spec, *Pin, error) {
	asked, listed := p.Manifest.Library(spec.Name)
	if !listed {
		return spec, nil, nil
	}
	lock, err := p.Lock()
	if err != nil {
		return spec, nil, err
	}
	if pin := lock.Pin(spec.Name); pin != nil && spec.Matches(pin.Build) && asked.Matches(pin.Build) {
		return registry.Spec{Name: pin.Library, Constraint: pin.Version, From: pin.From}, pin, nil
	}
	if spec == (registry.Spec{Name: spec.Name}) {
		return asked, nil, nil
	}
	return spec, nil, nil
}

// Save writes the manifest and the lock, where they have changed. It writes
// nothing if someone else has changed either since it was read.
func (p *Project) Save() error {
	files := map[string][]byte{ManifestName: p.Manifest.doc.text}
	if bytes.HasPrefix(p.onDisk[ManifestName], []byte(byteOrderMark)) {
		files[ManifestName] = append([]byte(byteOrderMark), files[ManifestName]...)
	}
	if p.lock != nil {
		var err error
		if files[LockName], err = p.lock.withPaths(p.relative).Marshal(); err != nil {
			return err
		}
	}
	var changed []string
	for _, name := range []string{ManifestName, LockName} {
		data, held := files[name]
		if !held || sameText(data, p.onDisk[name]) {
			continue
		}
		now, err := readFile(p.Dir, name)
		if err != nil {
			return err
		}
		// Parallel jobs that all bring the lock up to date agree.
		if !bytes.Equal(now, p.onDisk[name]) && !bytes.Equal(now, data) {
			return fmt.Errorf("%s was changed while devlib worked, so nothing has been written: run the command again", name)
		}
		changed = append(changed, name)
	}
	for _, name := range changed {
		if err := atomicfile.Write(filepath.Join(p.Dir, name), files[name]); err != nil {
			return err
		}
		p.onDisk[name] = files[name]
	}
	return nil
}

// sameText ignores the line endings that a checkout on Windows gives a file.
func sameText(a, b []byte) bool {
	crlf, lf := []byte("\r\n"), []byte("\n")
	return bytes.Equal(bytes.ReplaceAll(a, crlf, lf), bytes.ReplaceAll(b, crlf, lf))
}
