// Package project keeps a project's two files: devlib.toml, in which the user
// says which libraries are wanted for which targets, and devlib.lock, in which
// devlib pins the builds and the bytes that they became.
package project

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/devlib/devlib/cache"
	"github.com/devlib/devlib/internal/suggest"
	"github.com/devlib/devlib/internal/target"
	"github.com/devlib/devlib/registry"
)

const (
	// ManifestName is the name of the manifest.
	ManifestName = "devlib.toml"
	// DefaultTarget is the name of the target that is taken among several.
	DefaultTarget = "default"

	mostNames    = 64 // of libraries, and of targets
	librariesKey = "libraries"
	targetsKey   = "targets"
	deepestKey   = 4 // targets.NAME.libraries[i]
	anyVersion   = "*"
)

// Manifest is what devlib.toml says, in its own order.
type Manifest struct {
	Libraries []registry.Spec
	Targets   []Target
	doc       *document
}

// Target is a named target.
type Target struct {
	Name string
	// Settings are normalized.
	Settings target.Target
	// Only lists the libraries that it takes. Nil is all of them.
	Only []string

	preset target.Target
}

func (t Target) takes(library string) bool { return t.Only == nil || slices.Contains(t.Only, library) }

// ParseManifest reads a manifest. An error begins with the line at fault.
func ParseManifest(data []byte) (*Manifest, error) {
	var top map[string]any
	err := decode(ManifestName, data, &top, func() int64 { version, _ := top["version"].(int64); return version })
	if err != nil {
		return nil, err
	}
	m := &Manifest{doc: newDocument(bytes.TrimPrefix(data, []byte(byteOrderMark)))}
	for _, it := range m.doc.items {
		if err := m.read(it); err != nil {
			return nil, m.errorAt(it.path, err)
		}
		if max(len(m.Libraries), len(m.Targets)) > mostNames {
			return nil, m.errorAt(it.path, fmt.Errorf("the limit is %d libraries and %[1]d targets", mostNames))
		}
	}
	for i := range m.Targets {
		t := &m.Targets[i]
		if t.Settings, err = t.Settings.Over(t.preset).Normalize(); err != nil {
			return nil, m.errorAt([]string{targetsKey, t.Name}, fmt.Errorf("target %s: %w", t.Name, err))
		}
		for _, name := range t.Only {
			if _, listed := m.Library(name); !listed {
				return nil, m.errorAt([]string{targetsKey, t.Name, librariesKey}, fmt.Errorf("%q is not under [%s]", name, librariesKey))
			}
		}
	}
	return m, nil
}

func (m *Manifest) errorAt(path []string, err error) error {
	first := slices.IndexFunc(m.doc.items, func(it item) bool { return it.isWithin(path) })
	return fmt.Errorf("%s:%d: %w", ManifestName, m.doc.lineOf(m.doc.items[first]), err)
}

func (m *Manifest) read(it item) error {
	switch key := it.path[0]; {
	case key == "version" && len(it.path) == 1:
		if it.text != strconv.Itoa(format) {
			return fmt.Errorf("version is that of this file's format, and must be %d", format)
		}
		return nil
	case slices.Contains(targetKeys(), key) && key != librariesKey:
		return fmt.Errorf("%s belongs to a target: put it under [%s.%s]", key, targetsKey, DefaultTarget)
	case key != librariesKey && key != targetsKey:
		return suggest.Unknown("key", key, []string{"version", librariesKey, targetsKey})
	case len(it.path) == 1 && !it.isTable():
		return fmt.Errorf("%s must be a table: write [%[1]s] on a line of its own", key)
	case len(it.path) == 1:
		return nil
	case key == librariesKey:
		return m.readLibrary(it)
	}
	return m.readTarget(it)
}

func (m *Manifest) readLibrary(it item) error {
	name := it.path[1]
	if slices.Contains(targetKeys(), name) {
		return fmt.Errorf("%s is not a library: put it under [%s.%s]", name, targetsKey, DefaultTarget)
	}
	if len(it.path) > 2 || !it.isScalar() || strings.ContainsAny(name, "@:") {
		return errors.New(`write a library as rocm = "6.0", or with its publisher as rocm = "6.0:amd"`)
	}
	spec, err := parseRequirement(name, it.text)
	if err != nil {
		return err
	}
	if _, listed := m.Library(spec.Name); listed {
		return fmt.Errorf("%s is listed twice", spec.Name)
	}
	m.Libraries = append(m.Libraries, spec)
	return nil
}

// A requirement is a spec without its name.

func parseRequirement(name, text string) (registry.Spec, error) {
	spec, err := registry.ParseSpec(name + "@" + text)
	if spec.Constraint == anyVersion {
		spec.Constraint = ""
	}
	return spec, err
}

func requirement(spec registry.Spec) string {
	if spec.Constraint == "" {
		spec.Constraint = anyVersion
	}
	return strings.TrimPrefix(spec.String(), spec.Name+"@")
}

func targetKeys() []string {
	return []string{"llvm", "for", "backend", "triple", "datalayout", "pointers", "dialect", "sqrt", "pristine", librariesKey}
}

func (m *Manifest) readTarget(it item) error {
	name := it.path[1]
	if len(it.path) == 2 && !it.isTable() {
		return fmt.Errorf("a target needs a name and a table of its own, as in [%s.%s]", targetsKey, DefaultTarget)
	}
	at := slices.IndexFunc(m.Targets, func(t Target) bool { return strings.EqualFold(t.Name, name) })
	switch {
	case !cache.IsPlainName(name):
		return fmt.Errorf("%q cannot name a target, since it cannot name a directory", name)
	case at < 0:
		at, m.Targets = len(m.Targets), append(m.Targets, Target{Name: name})
	case m.Targets[at].Name != name:
		return fmt.Errorf("the targets %s and %s differ only in letter case", m.Targets[at].Name, name)
	}
	if len(it.path) == 2 {
		return nil
	}
	t, key := &m.Targets[at], it.path[2]
	switch {
	case !slices.Contains(targetKeys(), key) && it.kind == unstable.Table:
		return fmt.Errorf("a name with a dot needs quotes: [%s]", dotted([]string{targetsKey, strings.Join(it.path[1:], ".")}))
	case !slices.Contains(targetKeys(), key):
		return suggest.Unknown("key", key, targetKeys())
	case key == librariesKey:
		return t.readOnly(it)
	case len(it.path) > 3 || !it.isScalar():
		return fmt.Errorf("%s takes a single value", key)
	}
	return t.readSetting(key, strings.TrimSpace(it.text))
}

func (t *Target) readOnly(it item) error {
	switch {
	case len(it.path) == 3 && it.kind == unstable.Array:
		t.Only = []string{}
	case len(t.Only) == mostNames:
		return fmt.Errorf("the limit is %d libraries", mostNames)
	case len(it.path) == 4 && it.kind == unstable.String && t.Only != nil:
		t.Only = append(t.Only, strings.ToLower(strings.TrimSpace(it.text)))
	default:
		return errors.New(`a target's libraries are a list of names, like ["cuda"]`)
	}
	return nil
}

func (t *Target) readSetting(key, text string) (err error) {
	switch s, word := &t.Settings, strings.ToLower(text); key {
	case "for":
		t.preset, err = target.Preset(text)
	case "llvm":
		s.LLVM, err = target.ParseVersion(text)
	case "backend":
		s.Backend, err = target.ParseVersion(text)
	case "triple":
		s.Triple = text
	case "datalayout":
		s.DataLayout = text
	case "pointers":
		s.Pointers = target.Pointers(word)
	case "dialect":
		s.Dialect = target.Dialect(word)
	case "sqrt":
		s.Sqrt = target.Sqrt(word)
	case "pristine":
		if s.Pristine, err = strconv.ParseBool(word); err != nil {
			err = errors.New("want true or false")
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}

// Library returns what the manifest asks of a library.
func (m *Manifest) Library(name string) (registry.Spec, bool) {
	for _, spec := range m.Libraries {
		if spec.Name == name {
			return spec, true
		}
	}
	return registry.Spec{}, false
}

// Target returns the target of a name. For "" that is the only one, or else
// the one named default.
func (m *Manifest) Target(name string) (Target, error) {
	var names []string
	for _, t := range m.Targets {
		if strings.EqualFold(t.Name, name) || name == "" && (len(m.Targets) == 1 || strings.EqualFold(t.Name, DefaultTarget)) {
			return t, nil
		}
		names = append(names, t.Name)
	}
	switch {
	case len(names) == 0:
		return Target{}, fmt.Errorf("%s has no target: add one, as with `devlib add --llvm 18`", ManifestName)
	case name == "":
		return Target{}, fmt.Errorf("%s has the targets %s: choose one with --target, or name one %s", ManifestName, strings.Join(names, ", "), DefaultTarget)
	case target.MachineOf(name) == target.AMDGCN || target.MachineOf(name).IsNVPTX():
		return Target{}, fmt.Errorf("--target names one of %s's targets: for a triple, use --triple", ManifestName)
	}
	return Target{}, fmt.Errorf("%s has no target %q, only %s", ManifestName, name, strings.Join(names, ", "))
}
