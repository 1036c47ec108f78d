package patches

import (
	"github.com/devlib/devlib/internal/ir"
	"github.com/devlib/devlib/internal/lower"
	"github.com/devlib/devlib/internal/target"
)

// chooseSqrt answers a library's questions about __CUDA_PREC_SQRT, which LLVM
// answers with 0 and nvcc with 1.
func chooseSqrt(j *job) error {
	if j.t.Sqrt == target.SqrtConsumer {
		return nil
	}
	questions := map[*ir.Global]bool{}
	for g := range j.m.Globals() {
		if key, _ := j.m.CString(g.Init); key == "__CUDA_PREC_SQRT" {
			questions[g] = true
		}
	}
	if len(questions) == 0 {
		return nil
	}
	answer := int64(1)
	if j.t.Sqrt == target.SqrtApprox {
		answer = 0
	}
	j.change.Notes = []string{string(j.t.Sqrt)}
	j.change.Count = rewriteMatching(j.m, ir.Call.Set(), func(fn *ir.Global, in *ir.Inst) bool {
		text := lower.ReflectArg(j.m, fn.Body, in)
		return text != nil && questions[text]
	}, func(b *ir.Builder, v ir.Value) ir.Value { return j.m.Int(b.TypeOf(v), answer) })
	return nil
}
