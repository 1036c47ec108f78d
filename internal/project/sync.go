package project

import (
	"context"
	"fmt"
	"slices"

	"github.com/devlib/devlib/internal/target"
	"github.com/devlib/devlib/recipes"
	"github.com/devlib/devlib/registry"
)

// Installer chooses builds and installs them.
type Installer interface {
	Resolve(ctx context.Context, spec string) (registry.Build, error)
	InstallVerified(context.Context, registry.Build, target.Target) (*recipes.Installed, error)
}

// Update says what Relock may change in a lock that still suits the manifest.
type Update struct {
	// Upgrade names the libraries to resolve again.
	Upgrade []string
	// Reconvert takes this devlib's results where another revision of the
	// converter made the lock's.
	Reconvert bool
	// Refresh takes this devlib's results everywhere.
	Refresh bool
}

// Relock brings the lock up to date with the manifest, keeping every build that
// the manifest still allows. It installs what it needs the hashes of, and
// returns a line for each change.
func (p *Project) Relock(ctx context.Context, in Installer, update Update) (changes []string, err error) {
	old, err := p.Lock()
	if err != nil {
		return nil, err
	}
	if m := p.Manifest; len(m.Libraries) > 0 && len(m.Targets) == 0 {
		_, err := m.Target("")
		return nil, err
	}
	say := func(format string, args ...any) { changes = append(changes, fmt.Sprintf(format, args...)) }
	lock := &Lock{Version: format}
	for _, spec := range p.Manifest.Libraries {
		pin, was := Pin{Requirement: requirement(spec)}, old.Pin(spec.Name)
		if was != nil && spec.Matches(was.Build) && !slices.Contains(update.Upgrade, spec.Name) {
			pin.Build = was.Build
		} else if pin.Build, err = in.Resolve(ctx, spec.String()); err != nil {
			return nil, err
		}
		switch {
		case was == nil:
			say("Added %s%s", pin.Build, untested(pin.Build))
		case was.String() != pin.String():
			say("Updated %s -> %s%s", was.Build, pin.Build, untested(pin.Build))
		}
		lock.Pins = append(lock.Pins, pin)
	}
	for _, was := range old.Pins {
		if lock.Pin(was.Library) == nil {
			say("Removed %s", was.Build)
		}
	}

	locked := byName(old.Results)
	for _, r := range p.Manifest.wanted() {
		build, was := lock.Pin(r.Library).Build, locked[r.name()]
		r.Converter = recipes.Converter(r.Settings)
		if was != nil && sameInputs(old.Pin(r.Library).Build, was.Settings, build, r.Settings) &&
			!update.Refresh && (!update.Reconvert || was.Converter == r.Converter) {
			lock.Results = append(lock.Results, *was)
			continue
		}
		installed, err := in.InstallVerified(ctx, build, r.Settings)
		if err != nil {
			return nil, fmt.Errorf("the target %s: %w", r.Target, err)
		}
		if r.SHA256 = installed.Digest; was != nil && was.SHA256 != r.SHA256 {
			say("Changed the files of %s", r)
		}
		lock.Results = append(lock.Results, r)
	}
	p.lock = lock
	return changes, nil
}

func untested(b registry.Build) string {
	if b.Tested {
		return ""
	}
	return " (not tested by devlib's matrix)"
}

func sameInputs(a registry.Build, aTarget target.Target, b registry.Build, bTarget target.Target) bool {
	keyA, errA := recipes.Key(a, aTarget)
	keyB, errB := recipes.Key(b, bTarget)
	return errA == nil && errB == nil && keyA == keyB
}

// Synced is an install whose files are those of the lock.
type Synced struct {
	TargetName string `json:"target_name"`
	*recipes.Installed
}

// Sync installs the lock's results for one target, or with "" for all. It
// needs no index, and fails unless every byte is as locked.
func (p *Project) Sync(ctx context.Context, in Installer, targetName string) ([]Synced, error) {
	results, err := p.results(targetName)
	if err != nil {
		return nil, err
	}
	synced := []Synced{}
	for _, r := range results {
		installed, err := in.InstallVerified(ctx, p.lock.Pin(r.Library).Build, r.Settings)
		if err != nil {
			return nil, err
		}
		if installed.Digest != r.SHA256 {
			return nil, r.errOtherFiles(installed.Digest)
		}
		if err := checkVendorHashes(installed); err != nil {
			return nil, err
		}
		synced = append(synced, Synced{r.Target, installed})
	}
	return synced, nil
}

// results returns the lock's results for one target, or with "" for all.
func (p *Project) results(targetName string) ([]Result, error) {
	lock, err := p.Lock()
	if err != nil {
		return nil, err
	} else if targetName == "" {
		return lock.Results, nil
	}
	isItsOwn := func(r Result) bool { return r.Target == targetName }
	if !slices.ContainsFunc(lock.Results, isItsOwn) && slices.ContainsFunc(p.Manifest.wanted(), isItsOwn) {
		return nil, fmt.Errorf("%s has nothing for the target %s: run `devlib lock`", LockName, targetName)
	}
	return slices.DeleteFunc(slices.Clone(lock.Results), func(r Result) bool { return !isItsOwn(r) }), nil
}

// checkVendorHashes holds an install that was made earlier to the lock's hashes
// of the vendor's files, as a new one is held while it is unpacked.
func checkVendorHashes(installed *recipes.Installed) error {
	record, err := recipes.ReadRecord(installed.Dir)
	for _, file := range record.Files {
		if locked, listed := installed.Build.Hashes[file.Name]; listed && locked != file.Source {
			return fmt.Errorf("the vendor's %s in %s has sha256 %s, and %s says %s", file.Name, installed.Build, file.Source, LockName, locked)
		}
	}
	return err
}

func (r Result) errOtherFiles(digest string) error {
	cause := "The converter's revision is the same, so the lock or the cache has been edited.\n" +
		"Restore the lock, or run `devlib cache clean`; `devlib lock --refresh` accepts the files"
	if ours := recipes.Converter(r.Settings); ours != r.Converter {
		cause = fmt.Sprintf("The lock was made by revision %d of the converter, and this devlib has revision %d.\n"+
			"Use the devlib that made it, or accept the new files with `devlib lock`", r.Converter, ours)
	}
	return fmt.Errorf("the files of %s are not those in %s:\n  locked sha256 %s\n  actual sha256 %s\n%s", r, LockName, r.SHA256, digest, cause)
}
