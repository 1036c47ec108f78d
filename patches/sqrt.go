package patches

import (
	"github.com/devlib/devlib/internal/ir"
	"github.com/devlib/devlib/internal/lower"
	"github.com/devlib/devlib/internal/target"
)

// chooseSqrt answers a library's questions about __CUDA_PREC_SQRT, which LLVM
// answers with 0 and nvcc with 1.
func chooseSqrt(j *job) error {
	if j.t.Sqrt == target.SqrtConsumer || !asksQuestions(j.m) {
		return nil
	}
	answer := int64(1)
	if j.t.Sqrt == target.SqrtApprox {
		answer = 0
	}
	j.change.Notes = []string{string(j.t.Sqrt)}
	j.change.Count = rewriteMatching(j.m, ir.Call.Set(), func(fn *ir.Global, in *ir.Inst) bool {
		key, _ := lower.ReflectKey(j.m, fn.Body, in)
		return key == "__CUDA_PREC_SQRT"
	}, func(b *ir.Builder, v ir.Value) ir.Value { return j.m.Int(b.TypeOf(v), answer) })
	return nil
}

func asksQuestions(m *ir.Module) bool {
	for g := range m.Globals() {
		if lower.IsReflect(g) {
			return true
		}
	}
	return false
}
