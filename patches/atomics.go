package patches

import (
	"fmt"

	"github.com/devlib/devlib/internal/ir"
	"github.com/devlib/devlib/internal/target"
)

// expandAtomics turns each atomicrmw that the target lacks into a loop around
// cmpxchg, loads and stores vectors as integers, and strengthens a cmpxchg that
// may not order more when it fails.
func expandAtomics(m *ir.Module, t target.Target) (int, error) {
	layout, err := target.ParseLayout(m.DataLayout)
	if err != nil {
		return 0, err
	}
	bits := bitCaster{m, layout}
	if !t.LLVM.Has(target.AlignedAtomics) && producerOf(m).Has(target.AlignedAtomics) {
		if err := m.EachBody(func(fn *ir.Global) error { return refuseUnderAligned(bits, fn) }); err != nil {
			return 0, err
		}
	}
	return rewriteMatching(m, ir.Accesses, func(fn *ir.Global, in *ir.Inst) bool {
		return in.Ordering != ir.NotAtomic && lacksAtomic(m, t, fn, in)
	}, func(b *ir.Builder, v ir.Value) ir.Value {
		switch in := b.Inst(v); in.Op {
		case ir.CmpXchg:
			in.Ordering = mergedOrdering(in)
			return v
		case ir.AtomicRMW:
			return update(b, t, bits, *in, b.Args(v)[0], b.Args(v)[1])
		default:
			return accessAsInteger(b, bits, *in, b.Args(v)...)
		}
	}), nil
}

func lacksAtomic(m *ir.Module, t target.Target, fn *ir.Global, in *ir.Inst) bool {
	switch in.Op {
	case ir.AtomicRMW:
		return lacksRMW(m, t, in)
	case ir.CmpXchg:
		return mergedOrdering(in) != in.Ordering && !t.LLVM.Has(target.FreeFailureOrderings)
	case ir.Load, ir.Store:
		compiles := producerOf(m) == t.Backend || t.Backend.Has(target.MachineOf(m.Triple).VectorAccess())
		return m.Type(accessedType(m, fn, in)).Kind == ir.VectorKind && (!t.LLVM.Has(target.AtomicVectorAccess) || !compiles)
	default:
		return false
	}
}

func lacksRMW(m *ir.Module, t target.Target, in *ir.Inst) bool {
	return !t.LLVM.Has(rmwFeature(m, in)) || !compilesRMW(m, t, in)
}

// accessedType returns the type of what a load, store, cmpxchg or atomicrmw finds in memory.
func accessedType(m *ir.Module, fn *ir.Global, in *ir.Inst) ir.Type {
	if in.Op == ir.Load {
		return in.Type
	}
	return m.TypeOf(fn, fn.Body.Args(in)[1])
}

// refuseUnderAligned fails on an operation that a reader without alignments on it would take for aligned.
func refuseUnderAligned(bits bitCaster, fn *ir.Global) error {
	for _, in := range fn.Body.All() {
		if (in.Op != ir.AtomicRMW && in.Op != ir.CmpXchg) || in.Align == 0 {
			continue
		}
		accessed := accessedType(bits.m, fn, in)
		if in.Op == ir.AtomicRMW && in.Flags&ir.Elementwise != 0 {
			accessed = bits.m.Scalar(accessed)
		}
		if 8*in.Align.Bytes() < bits.width(accessed) {
			return fmt.Errorf("function %s has an under-aligned %s, which needs LLVM %d or newer", fn.Name, in.Op, target.AlignedAtomics.Since)
		}
	}
	return nil
}

// mergedOrdering returns the weakest ordering that covers a cmpxchg's success and failure.
func mergedOrdering(in *ir.Inst) ir.Ordering {
	failure := ir.Ordering(in.Sub)
	if in.Ordering == ir.Release && failure == ir.Acquire {
		return ir.AcqRel
	}
	return max(in.Ordering, failure)
}

// rmwFeature returns the releases that read an atomicrmw.
func rmwFeature(m *ir.Module, in *ir.Inst) target.Feature {
	var feature target.Feature
	switch op, kind := in.RMW(), m.Type(in.Type).Kind; {
	case kind == ir.VectorKind && (!m.IsFloat(in.Type) || in.Flags&ir.Elementwise != 0):
		feature = target.AtomicIntVectors
	case op >= ir.RMWFMaximumNum:
		feature = target.AtomicMaximumNum
	case op >= ir.RMWFMaximum:
		feature = target.AtomicMaximum
	case op >= ir.RMWUSubCond:
		feature = target.AtomicSubCond
	case kind == ir.VectorKind:
		feature = target.AtomicFloatVectors
	case op >= ir.RMWUIncWrap:
		feature = target.AtomicIncWrap
	case op >= ir.RMWFMax, kind == ir.PointerKind:
		feature = target.AtomicFMax
	case kind == ir.FloatKind:
		feature = target.AtomicFloats
	}
	return feature
}

// compilesRMW reports whether the back end generates code for an atomicrmw that it reads.
func compilesRMW(m *ir.Module, t target.Target, in *ir.Inst) bool {
	var feature target.Feature
	switch machine, op := target.MachineOf(m.Triple), in.RMW(); {
	case producerOf(m) == t.Backend:
	case op == ir.RMWUIncWrap || op == ir.RMWUDecWrap:
		feature = machine.WrappingRMW()
	case isNarrow(m, in.Type):
		feature = machine.NarrowRMW()
	case op == ir.RMWNand || op == ir.RMWFSub:
		feature = machine.LoopedRMW()
	}
	return t.Backend.Has(feature)
}

// update emits an atomicrmw, or what stands for it.
func update(b *ir.Builder, t target.Target, bits bitCaster, rmw ir.Inst, pointer, operand ir.Value) ir.Value {
	switch m := b.M; {
	case !lacksRMW(m, t, &rmw):
		return b.Emit(rmw, pointer, operand)
	case rmw.Flags&ir.Elementwise != 0:
		lane, old := rmw, m.Undef(rmw.Type)
		lane.Type, lane.Flags = m.Scalar(rmw.Type), rmw.Flags&^ir.Elementwise
		lane.Align = min(rmw.Align, ir.AlignOf(bits.width(lane.Type)/8))
		for i := range int(m.Type(rmw.Type).Len) {
			address := b.GEP(lane.Type, pointer, m.Int(ir.I32, int64(i)))
			old = b.Insert(old, update(b, t, bits, lane, address, b.Extract(operand, i)), i)
		}
		return old
	case rmw.RMW() == ir.RMWXchg && !isNarrow(m, rmw.Type):
		return accessAsInteger(b, bits, rmw, pointer, operand)
	default:
		return loopOnExchange(b, bits, rmw, pointer, operand)
	}
}

// accessAsInteger does a load, store or xchg on an integer as wide as its value.
func accessAsInteger(b *ir.Builder, bits bitCaster, in ir.Inst, args ...ir.Value) ir.Value {
	result := in.Type
	if in.Op != ir.Load {
		args = []ir.Value{args[0], bits.cast(b, args[1], bits.integer(b.TypeOf(args[1])))}
	}
	if in.Op != ir.AtomicRMW {
		in.Attached = 0 // hints, and some describe the value
	}
	if result == ir.Void {
		return b.Emit(in, args...)
	}
	in.Type = bits.integer(result)
	return bits.cast(b, b.Emit(in, args...), result)
}

func loopOnExchange(b *ir.Builder, bits bitCaster, rmw ir.Inst, pointer, operand ir.Value) ir.Value {
	integer := bits.integer(rmw.Type)
	// The first guess need not be atomic: the exchange checks it.
	guess := b.Load(integer, pointer, bits.width(rmw.Type)/8)
	before, loop, after := b.Block(), b.NewBlock(), b.NewBlock()
	b.Br(loop)
	b.SetBlock(loop)
	expected := b.Phi(integer, guess, before)
	old := bits.cast(b, expected, rmw.Type)
	exchange := b.CmpXchg(pointer, expected, bits.cast(b, atomicResult(b, rmw.RMW(), old, operand), integer), rmw.Ordering)
	in := b.Inst(exchange)
	in.Scope, in.Align, in.Flags = rmw.Scope, rmw.Align, rmw.Flags&ir.Volatile
	b.AddIncoming(expected, b.Extract(exchange, 0), loop)
	b.CondBr(b.Extract(exchange, 1), after, loop)
	b.SetBlock(after)
	return old
}

// atomicResult returns what an operation stores.
func atomicResult(b *ir.Builder, op ir.RMW, old, x ir.Value) ir.Value {
	m, t := b.M, b.TypeOf(old)
	switch op {
	case ir.RMWXchg:
		return x
	case ir.RMWAdd, ir.RMWSub, ir.RMWAnd, ir.RMWOr, ir.RMWXor:
		return b.Binary([...]ir.Op{ir.RMWAdd: ir.Add, ir.RMWSub: ir.Sub, ir.RMWAnd: ir.And, ir.RMWOr: ir.Or, ir.RMWXor: ir.Xor}[op], old, x)
	case ir.RMWNand:
		return b.Binary(ir.Xor, b.Binary(ir.And, old, x), m.Int(t, -1))
	case ir.RMWMax, ir.RMWMin, ir.RMWUMax, ir.RMWUMin:
		return b.Select(b.Cmp([...]ir.Predicate{ir.SGT, ir.SLT, ir.UGT, ir.ULT}[op-ir.RMWMax], old, x), old, x)
	case ir.RMWFAdd:
		return b.Binary(ir.FAdd, old, x)
	case ir.RMWFSub:
		return b.Binary(ir.FSub, old, x)
	case ir.RMWFMax, ir.RMWFMin:
		return b.Intrinsic("llvm."+op.String()[1:]+"num", old, x)
	case ir.RMWUIncWrap:
		return b.Select(b.Cmp(ir.UGE, old, x), m.Null(t), b.Binary(ir.Add, old, m.Int(t, 1)))
	case ir.RMWUDecWrap:
		wraps := b.Binary(ir.Or, b.Cmp(ir.EQ, old, m.Null(t)), b.Cmp(ir.UGT, old, x))
		return b.Select(wraps, x, b.Binary(ir.Sub, old, m.Int(t, 1)))
	case ir.RMWUSubCond:
		return b.Select(b.Cmp(ir.UGE, old, x), b.Binary(ir.Sub, old, x), old)
	case ir.RMWUSubSat:
		return b.Select(b.Cmp(ir.UGE, old, x), b.Binary(ir.Sub, old, x), m.Null(t))
	default:
		return b.Intrinsic("llvm."+op.String()[1:], old, x)
	}
}
