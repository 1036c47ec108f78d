package link

import (
	"slices"
	"strings"

	"github.com/devlib/devlib/internal/ir"
	"github.com/devlib/devlib/internal/target"
)

// mathCall is an operation that a back end cannot compile, or gets wrong.
type mathCall struct {
	// spelling is the intrinsic's or instruction's name, and function is C's.
	spelling, function string
	operands           []ir.Value
	// hasInstruction says that the back end does compile it, if only roughly.
	hasInstruction bool
}

// mathCallOf reports whether an instruction is better done by a library.
func mathCallOf(m *ir.Module, fn *ir.Global, in *ir.Inst) (call mathCall, ok bool) {
	args, approximate := fn.Body.Args(in), in.Flags&ir.ApproxFunc != 0
	if in.Op == ir.FRem {
		// Back ends compute x - trunc(x/y)*y, which is far off for a large quotient.
		return mathCall{"frem", "fmod", args, true}, !approximate
	}
	callee := m.Callee(fn.Body, in)
	if callee == nil || !callee.IsIntrinsic() || len(args) < 2 {
		return call, false
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(callee.Name, "llvm."), ".")
	call = mathCall{spelling: callee.Name, function: name, operands: args[1:]}
	t := m.Scalar(m.TypeOf(fn, args[1]))
	onAMD, single := target.MachineOf(m.Triple) == target.AMDGCN, widened(t) == ir.Float
	switch name {
	case "exp", "exp2", "log", "log2", "log10":
		call.hasInstruction = single && (approximate || name == "exp2")
		return call, !onAMD || !single
	case "sin", "cos", "sincos", "pow":
		// AMD's instructions for these are only approximations.
		call.hasInstruction = single && t != ir.BFloat && (onAMD || approximate && name != "pow")
		return call, !onAMD || !call.hasInstruction || !approximate || name == "sincos"
	case "exp10":
		call.hasInstruction = single && onAMD
	case "tanh":
		call.hasInstruction = t == ir.Float && !onAMD && approximate
	case "powi":
		call.hasInstruction = args[len(args)-1].IsConstant()
	case "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "sincospi":
	default:
		return call, false
	}
	return call, true
}

// functions returns the C function for each result.
func (c mathCall) functions() []string {
	if suffix, pair := strings.CutPrefix(c.function, "sincos"); pair {
		return []string{"sin" + suffix, "cos" + suffix}
	}
	return []string{c.function}
}

// widened returns the type in which libraries compute for t.
func widened(t ir.Type) ir.Type {
	if t == ir.Half || t == ir.BFloat {
		return ir.Float
	}
	return t
}

// LibraryMath names the intrinsics that Link would turn into calls of a library,
// in a module that has a kernel.
func LibraryMath(m *ir.Module) (names []string) {
	hasKernel := len(m.NamedOps(target.NVVMAnnotations)) > 0
	for fn := range m.Globals() {
		if fn.Body == nil {
			continue
		}
		hasKernel = hasKernel || fn.CallConv.IsKernel()
		for _, in := range fn.Body.All() {
			if call, ok := mathCallOf(m, fn, in); ok && in.Op == ir.Call {
				names = append(names, call.function)
			}
		}
	}
	if !hasKernel || !target.MachineOf(m.Triple).IsGPU() {
		return nil
	}
	slices.Sort(names)
	return slices.Compact(names)
}
