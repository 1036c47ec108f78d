package recipes

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/devlib/devlib/cache"
	"github.com/devlib/devlib/internal/atomicfile"
	"github.com/devlib/devlib/internal/bounded"
	"github.com/devlib/devlib/internal/fetch"
	"github.com/devlib/devlib/registry"
)

// Addition describes a build to add to a recipe.
type Addition struct {
	Version string
	// Template and Vars say where it comes from. Or else URLs do, or else the
	// recipe's only template, or else its toolkits.
	Template string
	Vars     map[string]string
	URLs     []string
	From     string
}

// Add fetches a build, checks that it holds what the recipe asks for, and
// appends it with its digests to the recipe's file, whose text it keeps.
func Add(ctx context.Context, fetcher fetch.Fetcher, name string, a Addition) (registry.Build, error) {
	text, err := bounded.ReadFile(name, registry.MaxIndexSize)
	if err := cmp.Or(err, registry.CheckVersion(a.Version)); err != nil {
		return registry.Build{}, err
	}
	library, err := Parse(name, text)
	if err != nil {
		return registry.Build{}, err
	}
	f, _ := decode(name, text)
	entry := buildEntry{Version: a.Version, Template: a.Template, Vars: a.Vars, template: template{From: a.From, URLs: a.URLs}}
	if a.Template == "" && a.URLs == nil {
		for template := range f.Templates {
			if len(f.Templates) > 1 {
				return registry.Build{}, fmt.Errorf("%s has several templates: choose one with --template", name)
			}
			entry.Template = template
		}
	}
	build, err := f.expand(entry)
	if err != nil {
		return build, err
	}
	if slices.ContainsFunc(library.Builds, func(b registry.Build) bool { return b.String() == build.String() }) {
		return build, fmt.Errorf("%s has %s already: name another build of that version with --from", name, build)
	}
	if build.Archive.File == "" {
		entry.Hashes, err = hashToolkit(build.Recipe)
	} else {
		err = entry.pin(ctx, fetcher, build, filepath.Dir(name))
	}
	if err != nil {
		return build, err
	}
	return appendBuild(name, entry)
}

// appendBuild reads the file anew, since it may have been edited during the download.
func appendBuild(name string, entry buildEntry) (registry.Build, error) {
	text, readErr := bounded.ReadFile(name, registry.MaxIndexSize)
	block, err := toml.Marshal(map[string][]buildEntry{"build": {entry}})
	if err := cmp.Or(readErr, err); err != nil {
		return registry.Build{}, err
	}
	block = append([]byte("\n"), block...)
	if !bytes.HasSuffix(text, []byte("\n")) {
		block = append([]byte("\n"), block...)
	}
	if bytes.Contains(text, []byte("\r\n")) {
		block = bytes.ReplaceAll(block, []byte("\n"), []byte("\r\n"))
	}
	text = append(text, block...)
	library, err := Parse(name, text)
	if err != nil {
		return registry.Build{}, err
	}
	return library.Builds[len(library.Builds)-1], atomicfile.Write(name, text)
}

// pin fills in the digests of a build's archive. Relative paths are taken from dir.
func (e *buildEntry) pin(ctx context.Context, fetcher fetch.Fetcher, build registry.Build, dir string) error {
	if err := registry.ValidateSources(build.Archive); err != nil {
		return err
	}
	for i, location := range build.Archive.URLs {
		build.Archive.URLs[i] = fetch.Resolve(dir, location)
	}
	if fetcher.Mirror != "" {
		// A mirror cannot be asked for a hash that is not known yet, and it forbids the network.
		fetcher.Mirror, fetcher.Offline = "", true
	}
	scratch, err := os.MkdirTemp("", "devlib-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	download := filepath.Join(scratch, "download")
	if err := fetcher.Into(ctx, build.Archive, cache.Transfer{File: download, Scratch: scratch}); err != nil {
		return err
	}
	found, err := unpack(ctx, download, build, func(string, []byte) {})
	if err != nil {
		return err
	}
	if len(build.Recipe.Toolkits) > 0 && len(found.links) == 0 {
		e.Hashes = found.hashes
	}
	info, err := os.Stat(download)
	if err != nil {
		return err
	}
	e.Size = info.Size()
	e.SHA256, err = cache.HashFile(download)
	return err
}

// hashToolkit pins the files in the first of a recipe's toolkits that has any.
func hashToolkit(recipe registry.Recipe) (map[string]string, error) {
	if len(recipe.Toolkits) == 0 {
		return nil, errors.New("the build needs a source: give --url, or give the recipe a template or toolkits")
	}
	var names []string
	for _, pattern := range recipe.Files {
		names = append(names, path.Base(pattern))
	}
	for _, dir := range toolkitDirs(recipe) {
		hashes := map[string]string{}
		entries, _ := os.ReadDir(dir) // a toolkit need not be installed
		for _, entry := range entries {
			if !matchesAny(names, entry.Name()) {
				continue
			}
			data, ok := readRegular(filepath.Join(dir, entry.Name()))
			if !ok {
				return nil, fmt.Errorf("cannot read %s as a file", filepath.Join(dir, entry.Name()))
			}
			hashes[entry.Name()] = cache.Hash(data)
		}
		if len(hashes) > 0 {
			return hashes, nil
		}
	}
	return nil, fmt.Errorf("none of %s holds %s", strings.Join(recipe.Toolkits, ", "), strings.Join(names, " or "))
}
