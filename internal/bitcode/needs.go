package bitcode

import (
	"fmt"
	"slices"

	"github.com/devlib/devlib/internal/ir"
	"github.com/devlib/devlib/internal/target"
)

// These refuse what a target's records cannot hold, and no patch can restate.
// Its reader would reject some of it, and silently take the rest for something else.

// need fails the numbering unless the target has a feature.
func (n *numbering) need(feature target.Feature, what string) {
	if !n.target.LLVM.Has(feature) {
		n.err = fmt.Errorf("%s needs LLVM %d or newer", what, feature.Since)
	}
}

func (n *numbering) checkAlign(align ir.Align) {
	if align.Bytes() > n.target.LLVM.MaxAlign() {
		n.need(target.HugeAlignments, fmt.Sprintf("an alignment of %d", align.Bytes()))
	}
}

func (n *numbering) checkGlobal(g *ir.Global) {
	n.checkAlign(g.Align)
	if g.Kind == ir.Function && n.m.Type(g.Type).Space != 0 {
		n.need(target.FunctionSpaces, "a function outside address space 0")
	}
}

func (n *numbering) checkAlloca(in *ir.Inst) {
	n.checkAlign(in.Align)
	if n.m.Type(in.Type).Space != n.allocaSpace {
		n.need(target.AllocaInAnySpace, "an alloca outside the layout's address space")
	}
}

func (n *numbering) checkBundle(bundle ir.Bundle) {
	if slices.ContainsFunc(bundle.Args, func(v ir.Value) bool { return v.Kind() >= ir.MetadataValue }) {
		n.need(target.MetadataInBundles, fmt.Sprintf("metadata in the operand bundle %q", bundle.Tag))
	}
}
