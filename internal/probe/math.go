package probe

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/devlib/devlib/internal/ir"
	"github.com/devlib/devlib/internal/reference"
)

// mathProbes covers, in every family's spelling, the f32 and f64 functions to
// which OpenCL sets a bound.
func mathProbes() (probes []Probe) {
	for _, family := range []reference.Family{reference.Libdevice, reference.OCML, reference.Libclc} {
		for _, f := range reference.Functions() {
			for _, format := range []reference.Format{reference.F32, reference.F64} {
				if _, bounded := f.Bound(format); bounded {
					probes = append(probes, mathCall{f, format}.probe(family))
				}
			}
		}
	}
	return probes
}

type mathCall struct {
	function *reference.Function
	format   reference.Format
}

func (c mathCall) probe(family reference.Family) Probe {
	t := FloatType(c.format)
	params := []ir.Type{t, t}[:c.function.Signature.Arity()]
	if c.function.Signature == reference.WithInt {
		params[1] = ir.I32
	}
	return Probe{
		Symbol: c.function.Symbol(family, c.format), Blocks: 1, Rounded: c.function.Name == "sqrt",
		result: t, params: params, inputs: c.inputs, judge: c.judge,
	}
}

// specials are the values at which functions have rules of their own: zeros,
// infinities, NaN, denormals and the ends of the range.
func (c mathCall) specials() []float64 {
	smallest, normal := c.format.Decode(1), math.Ldexp(1, c.format.MinExp())
	largest, negativeZero := c.format.Next(math.Inf(1), 0), math.Copysign(0, -1)
	return []float64{0, negativeZero, 1, -1, math.Inf(1), math.Inf(-1), math.NaN(), smallest, -normal / 3, normal / 5, normal, largest}
}

// inputs gives the first threads the special values, or every pair of them,
// and the rest ordinary ones.
func (c mathCall) inputs(thread int) Args {
	random := rand.New(rand.NewPCG(uint64(thread), uint64(c.format)))
	ordinary := func() float64 {
		return math.Copysign(math.Ldexp(1+random.Float64(), random.IntN(10)-6), random.Float64()-0.25)
	}
	x, y := ordinary(), ordinary()
	n := int32(random.IntN(17) - 8)
	specials, integers := c.specials(), []int32{0, 1, -1, 2, 3, -3}
	switch count := len(specials); {
	case c.function.Signature == reference.Unary && thread < count:
		x = specials[thread]
	case c.function.Signature == reference.Binary && thread < count*count:
		x, y = specials[thread%count], specials[thread/count]
	case c.function.Signature == reference.WithInt && thread < count*len(integers):
		x, n = specials[thread%count], integers[thread/count]
	}
	if c.function.Signature == reference.WithInt {
		return Args{c.format.Encode(x), uint64(uint32(n))}
	}
	return Args{c.format.Encode(x), c.format.Encode(y)}
}

func (c mathCall) judge(run Run, thread int) string {
	bits := run.Inputs[thread]
	args := []float64{c.format.Decode(bits[0]), c.format.Decode(bits[1])}[:c.function.Signature.Arity()]
	if c.function.Signature == reference.WithInt {
		args[1] = float64(int32(bits[1]))
	}
	got := c.format.Decode(run.Results[thread])
	verdict := c.function.Judge(c.format, got, args...)
	const approxSqrtBound = 3 // OpenCL's
	if verdict.OK || run.ApproxSqrt && c.function.Name == "sqrt" && c.format == reference.F32 && verdict.Fault == "" && verdict.ULP <= approxSqrtBound {
		return ""
	}
	why := string(verdict.Fault)
	if bound, _ := c.function.Bound(c.format); why == "" {
		why = fmt.Sprintf("%.3g ULP, where %g is allowed", verdict.ULP, bound)
	}
	return fmt.Sprintf("at %s it gives %s, not %s (%s)", c.spell(args...), c.spell(got), c.spell(verdict.Want), why)
}

func (c mathCall) spell(values ...float64) string {
	texts := make([]string, len(values))
	for i, x := range values {
		texts[i] = strconv.FormatFloat(x, 'g', -1, int(c.format))
	}
	return strings.Join(texts, ", ")
}

// FloatType returns the type that holds a format's values.
func FloatType(format reference.Format) ir.Type {
	switch format {
	case reference.F16:
		return ir.Half
	case reference.F32:
		return ir.Float
	default:
		return ir.Double
	}
}
