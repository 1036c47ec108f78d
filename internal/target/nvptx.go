package target

// What the NVPTX back end honours.
var (
	// LaunchAttributes are "nvvm.maxntid" and its kin, in place of !nvvm.annotations.
	LaunchAttributes = Feature{Since: 21}
	// GridConstantAttribute is the same for "nvvm.grid_constant" on a parameter.
	GridConstantAttribute = Feature{Since: 22}
	// GridConstants is that annotation; before it, the back end makes a copy.
	GridConstants = Feature{Since: 19}
	// PTXStackAlignedParams is placing a parameter as its alignstack says. No annotation does so before.
	PTXStackAlignedParams = Feature{Since: 19}
	// PTXFences is fence, and loads and stores that acquire or release.
	PTXFences = Feature{Since: 20}
	// Before these, the back end compiles every such operation as a relaxed
	// one, and as atomic within the GPU only.
	PTXOrderedCmpXchg = Feature{Since: 22}
	PTXOrderedRMW     = Feature{Since: 23}
	// PTXScopesByDefault is a default GPU that has the scopes of atomics.
	PTXScopesByDefault = Feature{Since: 23}
)

// NVVMAnnotations is the named metadata that marks kernels, textures and managed variables.
const NVVMAnnotations = "nvvm.annotations"

// The versions that libNVVM demands in !nvvmir.version.
const (
	NVVMMajor, NVVMMinor           = 2, 0
	NVVMDebugMajor, NVVMDebugMinor = 3, 1
)
