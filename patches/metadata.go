package patches

import (
	"slices"

	"github.com/devlib/devlib/internal/ir"
	"github.com/devlib/devlib/internal/target"
)

// dropRejectedMetadata removes the hints that the target's verifier rejects
// where they stand. Kinds that it does not know, it ignores.
func dropRejectedMetadata(m *ir.Module, t target.Target) (int, error) {
	return sumOverBodies(m, func(fn *ir.Global) (count int, _ error) {
		drop := func(in *ir.Inst) {
			if kept := m.Detach(in.Attached, func(kind string) bool { return rejects(m, t.LLVM, in, kind) }); kept != in.Attached {
				in.Attached = kept
				count++
			}
		}
		if isNewerProfile(m, t.LLVM, fn.Attached) {
			fn.Attached = m.Detach(fn.Attached, func(kind string) bool { return kind == "prof" })
			count++
		}
		for i := range fn.Body.Insts {
			if in := &fn.Body.Insts[i]; in.Attached != 0 {
				drop(in)
			}
		}
		return count, nil
	})
}

func rejects(m *ir.Module, llvm target.Version, in *ir.Inst, kind string) bool {
	switch kind {
	case "noundef":
		return in.Op != ir.Load && llvm.Has(target.NoUndefOnLoadsOnly)
	case "range":
		return m.Type(in.Type).Kind == ir.VectorKind && !llvm.Has(target.VectorRanges)
	case "fpmath":
		return !m.IsFloat(in.Type) && producerOf(m) > llvm
	case "dereferenceable", "dereferenceable_or_null":
		return in.Op != ir.Load && !llvm.Has(target.DereferenceableCasts)
	case "annotation":
		isTuple := func(md ir.MD) bool { return m.Node(md).Kind == ir.TupleNode }
		return !llvm.Has(target.NestedAnnotations) && slices.ContainsFunc(m.Node(m.Attached(in.Attached, kind)).Ops, isTuple)
	case "prof":
		return isNewerProfile(m, llvm, in.Attached)
	default:
		return false
	}
}

// isNewerProfile reports whether a list has a profile with a word before its counts, or in their place.
func isNewerProfile(m *ir.Module, llvm target.Version, list ir.Attachments) bool {
	profile := m.Attached(list, "prof")
	return profile != 0 && producerOf(m) > llvm && m.Node(m.Node(profile).Op(1)).Kind != ir.ValueNode
}
