package target

import (
	"slices"
	"strings"
)

// operations is a group of intrinsics, or of instructions, on one machine.
type operations struct {
	prefix string // the machine's IntrinsicPrefix
	names  string
	types  string // the element types concerned, or empty for all; "vf32" is only vectors of f32
	since  Version
}

const (
	onAMDGCN = "llvm.amdgcn."
	onNVPTX  = "llvm.nvvm."
)

// compiledSince lists the intrinsics that a back end read for some releases
// before it could generate code for them. The first row that fits counts.
var compiledSince = []operations{
	{onAMDGCN, "canonicalize", "vf32", 8},
	{onAMDGCN, "experimental.constrained.fsub", "f64", 12},
	{onAMDGCN, "smin smax", "i64", 13}, // as a clamp to 32 bits
	{onAMDGCN, "roundeven", "", 16},
	{onAMDGCN, "nearbyint", "f16", 16},
	{onAMDGCN, "maximum minimum vector.reduce.fmaximum vector.reduce.fminimum", "", 19},
	{onAMDGCN, "lround llround lrint llrint", "bf16", Newest + 1},
	{onAMDGCN, "lround llround lrint llrint", "", 20},
	{onAMDGCN, "amdgcn.update.dpp", "f16 bf16 f32 f64 i16 i64", 20}, // i64 crashes on gfx11
	{onAMDGCN, "modf", "", 23},
	{onAMDGCN, "arithmetic.fence", "", Newest + 1}, // of some loaded values
	{onAMDGCN, "fptrunc.round", "f64", Newest + 1},

	{onNVPTX, "experimental.constrained.fsub experimental.constrained.fadd", "vf32 vf64", 8},
	{onNVPTX, "experimental.constrained.fmul experimental.constrained.fma", "vf32 vf64", 8},
	{onNVPTX, "roundeven", "", 16},
	{onNVPTX, "maximum minimum vector.reduce.fmaximum vector.reduce.fminimum", "bf16", 20},
	{onNVPTX, "ldexp maximum minimum vector.reduce.fmaximum vector.reduce.fminimum", "", 19},
	{onNVPTX, "exp2", "f16 f32", 20},
	{onNVPTX, "canonicalize", "vf16 bf16", Newest + 1},
	{onNVPTX, "canonicalize", "vf32", 22},
	{onNVPTX, "canonicalize maximumnum minimumnum", "", 21},
	{onNVPTX, "sin cos", "f16 f32", 21}, // if approximate, like the next two
	{onNVPTX, "tanh", "f32", 22},
	{onNVPTX, "exp log log2 log10", "f16 f32", Newest + 1},
	{onNVPTX, "lround llround", "f16 bf16", Newest + 1},
	{onNVPTX, "modf lround llround", "", 23},
	{onNVPTX, "lrint llrint fptrunc.round vector.partial.reduce.fadd", "", Newest + 1},
	{onNVPTX, "frexp", "", Newest + 1}, // of some vectors
}

// accurateSince lists the operations whose meaning grew. Before the release
// given, each is a bare approximate instruction or flushes denormals, and
// libraries of that age allow for it.
var accurateSince = []operations{
	{onAMDGCN, "exp exp2 log log2 log10 fdiv", "f32", 17},
	{onAMDGCN, "exp", "f16", 17},
	{onAMDGCN, "sqrt", "f64", 17},
	{onAMDGCN, "sqrt", "f32", 18},
	{onAMDGCN, "fdiv", "f16", 20},
	{onAMDGCN, "frem", "f16 f32 f64", 22},
	{onAMDGCN, "log log10", "f16", 23},
}

// rightSince lists the operations whose meaning never changed, but that older
// back ends get wrong.
var rightSince = []operations{
	{onAMDGCN, "round", "", 18}, // +0 for x in (-0.5, -0]
	{onNVPTX, "round", "", 9},   // ties to even
}

// keptSince lists the intrinsics that older optimizers replace by a generic
// operation that rounds otherwise, or that may then be fused with another.
var keptSince = []operations{
	{onNVPTX, "nvvm.round.f nvvm.round.ftz.f nvvm.round.d", "", 18},
	{onNVPTX, "nvvm.add.rn.f nvvm.add.rn.ftz.f nvvm.add.rn.d nvvm.mul.rn.f nvvm.mul.rn.ftz.f nvvm.mul.rn.d", "", 18},
	{onNVPTX, "nvvm.i2f.rz nvvm.ui2f.rz nvvm.ll2f.rz nvvm.ull2f.rz nvvm.ll2d.rz nvvm.ull2d.rz", "", 20},
	// These saturate, where fptosi and fptoui give poison.
	{onNVPTX, "nvvm.f2i.rz nvvm.f2ui.rz nvvm.f2ll.rz nvvm.f2ull.rz nvvm.d2i.rz nvvm.d2ui.rz nvvm.d2ll.rz nvvm.d2ull.rz", "", 22},
}

// Operation is an intrinsic's Name, or an instruction's, used on one machine
// with an element type such as "f32".
type Operation struct {
	Machine    Machine
	Name, Type string
	// Vector says that the operands are vectors of Type.
	Vector bool
}

func (op Operation) in(table []operations) Feature {
	listed := func(list, word string) bool {
		return strings.Contains(list, word) && slices.Contains(strings.Fields(list), word)
	}
	prefix := op.Machine.IntrinsicPrefix()
	for _, row := range table {
		if row.prefix == prefix && listed(row.names, op.Name) &&
			(row.types == "" || listed(row.types, op.Type) || op.Vector && listed(row.types, "v"+op.Type)) {
			return Feature{Since: row.since}
		}
	}
	return Feature{}
}

// Compiled returns the back ends that generate code for op, if they read it.
func (op Operation) Compiled() Feature { return op.in(compiledSince) }

// Accurate returns the releases in which op has its present meaning.
func (op Operation) Accurate() Feature { return op.in(accurateSince) }

// Right returns the back ends that compile op as every release defines it.
func (op Operation) Right() Feature { return op.in(rightSince) }

// Kept returns the releases whose optimizer keeps op's meaning.
func (op Operation) Kept() Feature { return op.in(keptSince) }

// MeaningOf returns the release whose operations a module relies on, given its
// producer's. A vendor's snapshot, such as "LLVM17.0.0git",
// may hold much of the next release, and relying on too much is harmless.
func MeaningOf(release int, snapshot bool) Version {
	switch {
	case release == 0:
		return Newest
	case snapshot:
		release++
	}
	return Version(release)
}

// Features that bear on how intrinsics are lowered.
var (
	// DenormalModes is "denormal-fp-math-f32", and IEEE as the default on AMDGPU.
	DenormalModes = Feature{Since: 11}
	// DynamicDenormals is the denormal mode "dynamic".
	DynamicDenormals = Feature{Since: 17}
	// BallotOfAnyWidth is an amdgcn.ballot whose result need not be as wide as the wave.
	BallotOfAnyWidth = Feature{Since: 17}
	// DivergentBufferOffsets is a buffer's scalar offset that differs between lanes.
	DivergentBufferOffsets = Feature{Since: 17}
	// BFloatValues is the GPU back ends that can load and store a bfloat.
	BFloatValues = Feature{Since: 16}
	// BFloatArithmetic is those that compute with one on any GPU, and round the result.
	BFloatArithmetic = Feature{Since: 19}
	// PTXBFloatArithmetic is the same, on NVIDIA's GPUs that have instructions for it.
	PTXBFloatArithmetic = Feature{Since: 18}
	// AssumeBundles is operand bundles on llvm.assume.
	AssumeBundles = Feature{Since: 12}
	// ROCmBackend is the back ends that can compile all of ROCm's libraries.
	ROCmBackend = Feature{Since: 11}
)
