package patches

import (
	"strings"

	"github.com/devlib/devlib/internal/target"
)

// widenSyncScopes replaces the AMDGPU scopes that the back end lacks with the next wider ones.
func widenSyncScopes(j *job) error {
	if target.MachineOf(j.m.Triple) != target.AMDGCN {
		return nil
	}
	for i, name := range j.m.SyncScopes {
		wider := name
		if !j.t.Backend.Has(target.ClusterScope) {
			wider = strings.Replace(wider, "cluster", "agent", 1)
		}
		if !j.t.Backend.Has(target.OneAddressSpaceScopes) {
			wider = strings.TrimSuffix(strings.TrimSuffix(wider, "one-as"), "-")
		}
		if wider != name {
			j.m.SyncScopes[i] = wider
			j.note("widened " + name)
		}
	}
	return nil
}
