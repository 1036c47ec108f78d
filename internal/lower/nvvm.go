package lower

import (
	"fmt"
	"math"
	"strings"

	"github.com/devlib/devlib/internal/ir"
)

func genericOnNVPTX(name string) rule {
	switch name {
	case "exp2":
		return perLane(throughFloat(func(c call) ir.Value { return c.as("nvvm.ex2.approx.f") }))
	case "sin", "cos", "exp", "log", "log2", "log10":
		return func(c call) ir.Value {
			if !c.approximate() || c.width(c.result) > 32 {
				return c.giveUp()
			}
			return perLane(throughFloat(approximation))(c)
		}
	case "tanh":
		return perLane(func(c call) ir.Value {
			if !c.approximate() || c.result != ir.Float {
				return c.giveUp()
			}
			return approximateTanh(c)
		})
	case "readsteadycounter":
		return func(c call) ir.Value { return c.as("nvvm.read.ptx.sreg.globaltimer") }
	}
	return nil
}

// approximation does by the special function unit an operation that allows it.
func approximation(c call) ir.Value {
	x := c.args[0]
	switch c.name {
	case "exp":
		return c.fn("exp2", c.mul(x, c.float(x, math.Log2E)))
	case "log":
		return c.mul(c.fn("nvvm.lg2.approx.f", x), c.float(x, math.Ln2))
	case "log10":
		return c.mul(c.fn("nvvm.lg2.approx.f", x), c.float(x, math.Ln2/math.Ln10))
	case "log2":
		return c.fn("nvvm.lg2.approx.f", x)
	}
	return c.fn("nvvm."+c.name+".approx.f", x)
}

func nvvmRule(name string) rule {
	if instruction, flags := ptxInstruction(name); instruction != "" {
		return func(c call) ir.Value { return c.ptx(instruction, flags) }
	}
	switch name {
	case "tanh.approx.f32":
		return approximateTanh
	case "fabs", "fabs.ftz", "ex2.approx", "ex2.approx.ftz":
		return perLane(throughFloat(func(c call) ir.Value {
			if c.result == ir.Double {
				return c.direct(c.name+".d", c.result, c.args...)
			}
			return c.direct(c.name+".f", c.result, c.args...)
		}))
	case "barrier.cta.sync.aligned.all":
		return func(c call) ir.Value {
			if id, constant := c.M.IntOf(c.args[0]); constant && id == 0 {
				return c.call("nvvm.barrier0", ir.Void)
			}
			return c.as("nvvm.barrier.n")
		}
	case "barrier.cta.sync.aligned.count":
		return func(c call) ir.Value { return c.as("nvvm.barrier") }
	case "barrier.cta.sync.all":
		return func(c call) ir.Value { return c.as("nvvm.barrier.sync") }
	case "barrier.cta.sync.count":
		return func(c call) ir.Value { return c.as("nvvm.barrier.sync.cnt") }
	case "barrier.cta.red.and.aligned.all", "barrier.cta.red.or.aligned.all", "barrier.cta.red.popc.aligned.all":
		return reducingBarrier("nvvm.barrier0." + strings.Split(name, ".")[3])
	case "match.any.sync.i64":
		return func(c call) ir.Value {
			mask := call{c.emitter, c.name, ir.I32, c.args}.ptx("match.any.sync.b64 $0, $2, $1", ir.AsmSideEffect)
			return c.Cast(ir.ZExt, mask, c.result)
		}
	}
	return nil
}

// ptxInstruction returns the instruction that an intrinsic is, if it is just one.
func ptxInstruction(name string) (string, ir.AsmFlags) {
	switch name {
	case "div.full", "div.full.ftz":
		return name + ".f32", 0
	case "rcp.approx.ftz.f":
		return "rcp.approx.ftz.f32", 0
	case "rsqrt.approx.ftz.d":
		return "rsqrt.approx.ftz.f64", 0
	case "fmax.nan.f", "fmin.nan.f":
		return name[1:4] + ".NaN.f32", 0
	case "idp4a.s.s", "idp4a.s.u", "idp4a.u.s", "idp4a.u.u":
		return fmt.Sprintf("dp4a.%c32.%c32", name[6], name[8]), 0
	case "sad.ll":
		return "sad.s64", 0
	case "sad.ull":
		return "sad.u64", 0
	case "activemask":
		return "activemask.b32", ir.AsmSideEffect
	case "nanosleep":
		return "nanosleep.u32", ir.AsmSideEffect
	case "exit", "griddepcontrol.wait":
		return name, ir.AsmSideEffect
	case "griddepcontrol.launch.dependents":
		return "griddepcontrol.launch_dependents", ir.AsmSideEffect
	case "barrier.cta.arrive.aligned.count":
		return "bar.arrive", ir.AsmSideEffect
	case "barrier.cta.arrive.count":
		return "barrier.arrive", ir.AsmSideEffect
	case "read.ptx.sreg.globaltimer":
		return "mov.u64 $0, %globaltimer", ir.AsmSideEffect
	case "read.ptx.sreg.globaltimer.lo":
		return "mov.u32 $0, %globaltimer_lo", ir.AsmSideEffect
	case "read.ptx.sreg.dynamic_smem_size", "read.ptx.sreg.total_smem_size":
		return "mov.u32 $0, %" + strings.TrimPrefix(name, "read.ptx.sreg."), 0
	}
	return "", 0
}

// reducingBarrier falls back on the older form, which has barrier 0 only.
func reducingBarrier(older string) rule {
	return func(c call) ir.Value {
		if id, constant := c.M.IntOf(c.args[0]); !constant || id != 0 {
			return c.giveUp()
		}
		result := c.fn(older, c.Cast(ir.ZExt, c.args[1], ir.I32))
		if c.result == ir.I1 {
			return c.Cmp(ir.NE, result, c.i32(0))
		}
		return result
	}
}

// approximateTanh uses the tanh instruction from sm_80 on. sm_75 has it too,
// but only in a newer PTX than a compiler writes for sm_75 by default.
func approximateTanh(c call) ir.Value {
	const firstWithTanh = 80
	instruction := func() ir.Value { return c.ptx("tanh.approx.f32", 0) }
	if gpu, named := GPUOf(c.M, c.Fn); named && gpu.Capability() >= firstWithTanh {
		return instruction()
	}
	arch := c.reflectedArch()
	if arch == ir.None {
		return softwareTanh(c)
	}
	hardware, software, done := c.NewBlock(), c.NewBlock(), c.NewBlock()
	c.CondBr(c.Cmp(ir.SGE, arch, c.i32(10*firstWithTanh)), hardware, software)
	c.SetBlock(hardware)
	fast := instruction()
	c.Br(done)
	c.SetBlock(software)
	slow := softwareTanh(c)
	c.Br(done)
	c.SetBlock(done)
	return c.Phi(ir.Float, fast, hardware, slow, software)
}

// reflectedArch returns the answer to a question about __CUDA_ARCH that the
// function asks on entry, or None.
func (c call) reflectedArch() ir.Value {
	body := c.Fn.Body
	for v, in := range body.All() {
		if in.Op.IsTerminator() || *in == c.site {
			break
		}
		if key, _ := ReflectKey(c.M, body, in); key == "__CUDA_ARCH" {
			return v
		}
	}
	return ir.None
}

// softwareTanh is 1 - 2/(e^2x + 1), or a series where that would cancel.
func softwareTanh(c call) ir.Value {
	x := c.args[0]
	size, square, one := c.fn("fabs", x), c.mul(x, x), c.float(x, 1)
	power := c.fn("nvvm.ex2.approx.f", c.mul(size, c.float(x, 2*math.Log2E)))
	large := c.sub(one, c.Binary(ir.FDiv, c.float(x, 2), c.add(power, one)))
	small := c.fma(c.mul(square, c.fma(square, c.float(x, 2.0/15), c.float(x, -1.0/3))), size, size)
	return c.fn("copysign", c.Select(c.Cmp(ir.FOLT, size, c.float(x, 0.125)), small, large), x)
}
