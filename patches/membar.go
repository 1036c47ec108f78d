package patches

import (
	"github.com/devlib/devlib/internal/ir"
	"github.com/devlib/devlib/internal/target"
)

// orderWithMembar keeps the memory orderings that an NVPTX back end would
// refuse or silently relax, as nvcc does before sm_70: a relaxed operation
// between membar instructions. It returns how many operations it rewrote.
func orderWithMembar(m *ir.Module, t target.Target) (int, error) {
	if !target.MachineOf(m.Triple).IsNVPTX() || t.Backend.Has(target.PTXOrderedRMW) {
		return 0, nil
	}
	return rewriteMatching(m, ir.Accesses,
		func(_ *ir.Global, in *ir.Inst) bool { return in.Ordering != ir.NotAtomic && losesOrdering(m, t, in) },
		func(b *ir.Builder, v ir.Value) ir.Value { return relax(b, v, t) }), nil
}

func losesOrdering(m *ir.Module, t target.Target, in *ir.Inst) bool {
	producer := producerOf(m)
	switch {
	case in.Op == ir.CmpXchg:
		ordered := in.Ordering > ir.Monotonic || ir.Ordering(in.Sub) > ir.Monotonic
		return ordered && producer.Has(target.PTXOrderedCmpXchg) && !t.Backend.Has(target.PTXOrderedCmpXchg)
	case in.Op == ir.AtomicRMW:
		return in.Ordering > ir.Monotonic && producer.Has(target.PTXOrderedRMW)
	case t.Dialect == target.NVVM:
		return true // it has no atomic load or store at all
	}
	return in.Ordering > ir.Monotonic && !t.Backend.Has(target.PTXFences) && producer != t.Backend
}

func relax(b *ir.Builder, v ir.Value, t target.Target) ir.Value {
	in := *b.Inst(v)
	ordering := in.Ordering
	membar := func() {
		scope := "sys"
		switch b.M.SyncScopes[in.Scope] {
		case "singlethread", "block":
			scope = "cta"
		case "cluster", "device":
			scope = "gl"
		}
		b.CallNamed("llvm.nvvm.membar."+scope, ir.Void)
	}
	if in.Op == ir.Fence {
		membar()
		return ir.None
	}
	acquires := in.Op != ir.Store && (ordering == ir.Acquire || ordering >= ir.AcqRel)
	switch in.Ordering = ir.Monotonic; {
	case in.Op == ir.CmpXchg:
		acquires, in.Sub = acquires || ir.Ordering(in.Sub) > ir.Monotonic, uint8(ir.Monotonic)
	case in.Op != ir.AtomicRMW && t.Dialect == target.NVVM:
		in.Ordering, in.Scope, in.Flags = ir.NotAtomic, ir.System, in.Flags|ir.Volatile
	}
	if ordering >= ir.Release {
		membar()
	}
	relaxed := b.Emit(in, b.Args(v)...)
	if acquires {
		membar()
	}
	return relaxed
}
