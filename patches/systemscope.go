package patches

import (
	"fmt"

	"github.com/devlib/devlib/internal/ir"
	"github.com/devlib/devlib/internal/lower"
	"github.com/devlib/devlib/internal/target"
)

// keepSystemScope writes as inline PTX the updates that must be atomic for the
// host and other GPUs too, for a back end that would make them so only within
// one GPU. orderWithMembar has left them relaxed.
func keepSystemScope(m *ir.Module, t target.Target) (int, error) {
	producer := producerOf(m)
	lost := func(f target.Feature) bool { return producer.Has(f) && !t.Backend.Has(f) }
	updates, exchanges := lost(target.PTXOrderedRMW), lost(target.PTXOrderedCmpXchg)
	if !target.MachineOf(m.Triple).IsNVPTX() || !updates && !exchanges {
		return 0, nil
	}
	layout, err := target.ParseLayout(m.DataLayout)
	if err != nil {
		return 0, err
	}
	bits := bitCaster{m, layout}
	narrowed := func(fn *ir.Global, in *ir.Inst) bool {
		return (in.Op == ir.AtomicRMW && updates || in.Op == ir.CmpXchg && exchanges) && isForSystem(bits, fn, in)
	}
	// What has no instruction becomes a loop on one that does.
	changes := rewriteMatching(m, ir.AtomicRMW.Set(), func(fn *ir.Global, in *ir.Inst) bool {
		return narrowed(fn, in) && systemInstruction(bits, in) == ""
	}, func(b *ir.Builder, v ir.Value) ir.Value {
		return loopOnExchange(b, bits, *b.Inst(v), b.Args(v)[0], b.Args(v)[1])
	})
	changes += rewriteMatching(m, ir.CmpXchg.Set(), func(fn *ir.Global, in *ir.Inst) bool {
		return narrowed(fn, in) && isNarrow(m, m.Member(in.Type, 0))
	}, widenExchange)
	return changes + rewriteMatching(m, ir.Accesses, narrowed, func(b *ir.Builder, v ir.Value) ir.Value { return atSystemScope(b, bits, v) }), nil
}

// isForSystem reports whether the producer's back end gave an update the system's scope.
func isForSystem(bits bitCaster, fn *ir.Global, in *ir.Inst) bool {
	const globalSpace, firstWithScopes = 1, 60
	m, args := bits.m, fn.Body.Args(in)
	if in.Scope != ir.System || m.Type(m.TypeOf(fn, args[0])).Space > globalSpace || bits.width(m.TypeOf(fn, args[1])) > 64 {
		return false
	}
	if gpu, named := lower.GPUOf(m, fn); named {
		return gpu.Capability() >= firstWithScopes
	}
	return producerOf(m).Has(target.PTXScopesByDefault)
}

// systemInstruction returns what follows "atom.sys." for an update, or "".
func systemInstruction(bits bitCaster, in *ir.Inst) string {
	if in.Op == ir.CmpXchg {
		return fmt.Sprint("cas.b", bits.width(bits.m.Member(in.Type, 0)))
	}
	names := map[ir.RMW]string{
		ir.RMWXchg: "exch.b", ir.RMWAnd: "and.b", ir.RMWOr: "or.b", ir.RMWXor: "xor.b", ir.RMWAdd: "add.u", ir.RMWSub: "add.u",
		ir.RMWMax: "max.s", ir.RMWMin: "min.s", ir.RMWUMax: "max.u", ir.RMWUMin: "min.u", ir.RMWFAdd: "add.f",
	}
	if in.Type == ir.I32 {
		names[ir.RMWUIncWrap], names[ir.RMWUDecWrap] = "inc.u", "dec.u"
	}
	if width := bits.width(in.Type); names[in.RMW()] != "" && width >= 32 && bits.m.Scalar(in.Type) == in.Type {
		return fmt.Sprint(names[in.RMW()], width)
	}
	return ""
}

func atSystemScope(b *ir.Builder, bits bitCaster, v ir.Value) ir.Value {
	m, in, args := b.M, *b.Inst(v), b.Args(v)
	pointer, t := args[0], b.TypeOf(args[1])
	if m.Type(b.TypeOf(pointer)).Space != 0 {
		pointer = b.Cast(ir.AddrSpaceCast, pointer, ir.Ptr)
	}
	register := bits.numeric(t)
	operands := []ir.Value{bits.cast(b, pointer, bits.integer(ir.Ptr)), bits.cast(b, args[1], register)}
	text := "atom.sys." + systemInstruction(bits, &in) + " $0, [$1], $2"
	if in.Op == ir.AtomicRMW {
		if in.RMW() == ir.RMWSub {
			operands[1] = b.Binary(ir.Sub, m.Null(t), operands[1])
		}
		return bits.cast(b, lower.PTX(b, text, ir.AsmSideEffect, register, operands...), t)
	}
	old := lower.PTX(b, text+", $3", ir.AsmSideEffect, register, append(operands, bits.cast(b, args[2], register))...)
	return b.Insert(b.Insert(m.Undef(in.Type), bits.cast(b, old, t), 0), b.Cmp(ir.EQ, old, operands[1]), 1)
}
