package target

// Feature is the span of releases that have something. A zero bound is open.
type Feature struct{ Since, Until Version }

// Has reports whether release v has f.
func (v Version) Has(f Feature) bool {
	return v >= f.Since && (f.Until == 0 || v <= f.Until)
}

// Pointer modes.
var (
	OpaquePointers = Feature{Since: 15}
	TypedPointers  = Feature{Until: 16}
)

// Unidentified stands for the releases that did not name themselves in bitcode.
const Unidentified Version = 3

// Types, instructions and constants.
var (
	FNeg              = Feature{Since: 8}
	FunctionSpaces    = Feature{Since: 8}
	ScalableVectors   = Feature{Since: 9}
	Freeze            = Feature{Since: 10}
	BFloat            = Feature{Since: 11}
	Poison            = Feature{Since: 12}
	EmptyPhis         = Feature{Since: 12}
	AlignedAtomics    = Feature{Since: 13}
	HugeAlignments    = Feature{Since: 14}
	AllocaInAnySpace  = Feature{Since: 15}
	TargetTypes       = Feature{Since: 16}
	MetadataInBundles = Feature{Since: 20}
	PtrToAddr         = Feature{Since: 22}
	ByteTypes         = Feature{Since: 23}
)

// MaxAlign returns the largest alignment, in bytes, that v reads.
func (v Version) MaxAlign() uint64 {
	if v.Has(HugeAlignments) {
		return 1 << 32
	}
	return 1 << 29
}

// Flags on instructions.
var (
	FastMathSelect     = Feature{Since: 9}
	FastMathPhi        = Feature{Since: 10} // and on arrays
	DisjointOr         = Feature{Since: 18}
	NonNegZExt         = Feature{Since: 18}
	NonNegUIToFP       = Feature{Since: 19}
	TruncWrapFlags     = Feature{Since: 19}
	GEPWrapFlags       = Feature{Since: 19}
	SameSignCmp        = Feature{Since: 20}
	FastMathFloatCasts = Feature{Since: 20}
	FastMathStructs    = Feature{Since: 20}
	FastMathIntCasts   = Feature{Since: 23}
)

// Atomic operations, and AMDGPU's scopes.
var (
	AtomicFloats          = Feature{Since: 9} // fadd, fsub and xchg
	FreeFailureOrderings  = Feature{Since: 13}
	AtomicFMax            = Feature{Since: 15} // and xchg of pointers
	AtomicIncWrap         = Feature{Since: 16}
	AtomicFloatVectors    = Feature{Since: 19}
	AtomicSubCond         = Feature{Since: 20}
	AtomicMaximum         = Feature{Since: 21}
	AtomicVectorAccess    = Feature{Since: 22} // load and store
	AtomicMaximumNum      = Feature{Since: 23}
	AtomicIntVectors      = Feature{Since: 23} // and elementwise
	OneAddressSpaceScopes = Feature{Since: 9}
	ClusterScope          = Feature{Since: 22}
)

// Metadata and module flags.
var (
	DebugDirectives      = Feature{Since: 8}
	DereferenceableCasts = Feature{Since: 10}
	MinModuleFlags       = Feature{Since: 15}
	MinPICLevel          = Feature{Since: 16}
	VectorRanges         = Feature{Since: 17}
	NestedAnnotations    = Feature{Since: 17}
	HSACodeObjectFlag    = Feature{Since: 19}
	NoUndefOnLoadsOnly   = Feature{Since: 23}
)
