package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/devlib/devlib/internal/bitcode"
	"github.com/devlib/devlib/internal/ir"
	"github.com/devlib/devlib/internal/link"
	"github.com/devlib/devlib/internal/target"
	"github.com/devlib/devlib/patches"
)

// Verdict says whether one release can use a file as it is. It follows from
// what converting the file for that release would have to change.
type Verdict struct {
	LLVM target.Version `json:"llvm"`
	// Loads is that the release reads and verifies the file.
	Loads bool `json:"loads"`
	// Works is that it also compiles it to the right results.
	Works bool `json:"works"`
	// Reasons say why it does not load or, if it does, why it does not work.
	Reasons []string `json:"reasons"`
	// Warnings are about what does no harm to the results.
	Warnings []string `json:"warnings"`
}

// findings sorts what is amiss by how much it matters.
type findings struct {
	llvm, producer              target.Version
	machine                     target.Machine
	unreadable, wrong, harmless []string
}

func judge(data []byte, m *ir.Module) (verdicts []Verdict) {
	records, math := newRecords(m), link.LibraryMath(m)
	for v := target.Oldest; v <= target.Newest; v++ {
		f := findings{llvm: v, producer: target.Version(cmp.Or(m.Release, int(target.Newest))), machine: target.MachineOf(m.Triple)}
		if math != nil {
			f.wrong = []string{"llc cannot compile its math, or only roughly, until `devlib link` adds a library: " + strings.Join(math, ", ")}
		}
		if pointersOf(m) == target.Opaque && !v.Has(target.OpaquePointers) {
			f.unreadable = []string{"it has opaque pointers"}
		} else {
			f.tryPatches(data)
			for _, r := range records {
				switch {
				case v.Has(r.feature):
				case r.of == ir.AtomicRMW.String():
					f.unreadable = append(f.unreadable, "it has a newer encoding of "+r.of)
				default: // a reader takes an unknown constant for undef
					f.wrong = append(f.wrong, "this release silently reads as undef its newer encoding of "+r.of)
				}
			}
		}
		verdict := Verdict{LLVM: v, Loads: f.unreadable == nil, Works: f.unreadable == nil && f.wrong == nil, Reasons: []string{}, Warnings: []string{}}
		if verdict.Loads {
			verdict.Reasons, verdict.Warnings = append(verdict.Reasons, slices.Compact(f.wrong)...), append(verdict.Warnings, f.harmless...)
		} else {
			verdict.Reasons = slices.Compact(f.unreadable)
		}
		verdicts = append(verdicts, verdict)
	}
	return verdicts
}

func (f *findings) tryPatches(data []byte) {
	v := f.llvm
	m, err := bitcode.Read(data) // patches change the module
	if err != nil {
		f.unreadable = append(f.unreadable, err.Error())
		return
	}
	t := target.Target{LLVM: v}
	if pointersOf(m) == target.Typed && v.Has(target.TypedPointers) {
		t.Pointers = target.Typed
	}
	if layout, err := target.ParseLayout(m.DataLayout); err == nil && layout.Needs > v {
		f.unreadable = append(f.unreadable, "its data layout has newer entries")
	}
	triple := m.Triple
	if v.GarblesLayout(triple, m.DataLayout) {
		f.unreadable = append(f.unreadable, "this release fails to upgrade its data layout")
	}
	report, err := patches.Apply(m, t, "unavailable-functions", "sqrt")
	if err != nil {
		f.wrong = append(f.wrong, err.Error())
	} else if err := bitcode.Writable(m, report.Target); err != nil {
		f.unreadable = append(f.unreadable, err.Error())
	}
	if v.SpellTriple(triple) != triple {
		f.wrong = append(f.wrong, "it has a newer triple")
	}
	for _, change := range report.Applied {
		f.add(change)
	}
}

// add tells from a patch's work what would happen without it.
func (f *findings) add(change patches.Change) {
	say := func(to *[]string, text string, names ...string) {
		const most = 6
		if len(names) > most {
			names = append(names[:most:most], fmt.Sprintf("and %d more", len(names)-most))
		}
		*to = append(*to, strings.TrimSuffix(text+": "+strings.Join(names, ", "), ": "))
	}
	switch change.Patch {
	case "typed-pointers":
	case "attributes":
		var names []string
		for _, note := range change.Notes {
			if _, name, _ := strings.Cut(note, " "); !strings.Contains(name, " ") && !f.readsAttr(name) {
				names = append(names, name)
			}
		}
		if names != nil {
			say(&f.unreadable, "it has newer attributes", names...)
		}
	case "denormal-attributes":
		say(&f.unreadable, "it has newer attributes", ir.AttrDenormalFPEnv.String())
	case "kernel-structs":
		say(&f.unreadable, "it has newer attributes", ir.AttrByRef.String())
	case "instructions":
		say(&f.unreadable, "it has newer instructions")
	case "flags":
		say(&f.unreadable, "it has newer flags on instructions")
	case "metadata":
		say(&f.unreadable, "it has metadata where this release rejects it")
	case patches.DebugInfo:
		say(&f.unreadable, "it has newer debug information")
	case "module-flags":
		say(&f.wrong, "it has newer module flags")
	case "intrinsics":
		if names := slices.DeleteFunc(change.Notes, f.upgrades); len(names) > 0 {
			say(&f.wrong, "it calls intrinsics that this release lacks or cannot compile", names...)
		}
	case "unavailable-functions":
		var names []string
		for _, note := range change.Notes {
			name, _, _ := strings.Cut(strings.TrimPrefix(note, "llvm."), " ")
			names = append(names, name)
		}
		say(&f.wrong, "it calls intrinsics that not even convert can replace", names...)
	case "accurate-math":
		say(&f.wrong, "this back end is less accurate at", change.Notes...)
	case "ptx-rounding":
		say(&f.wrong, "this optimizer changes the rounding or range of", change.Notes...)
	case "bfloat":
		say(&f.wrong, "this back end truncates bfloat arithmetic, or cannot compile it")
	case "wave-operations":
		say(&f.wrong, "this back end mishandles", change.Notes...)
	case "dynamic-denormals":
		say(&f.wrong, "this release misreads the denormal mode \"dynamic\"")
	case "atomics", "narrow-atomics", "sync-scopes", "memory-order", "system-scope":
		say(&f.wrong, "it has atomic operations that this back end lacks")
	case "shared-memory":
		say(&f.wrong, "this back end cannot use shared memory in an unoptimized function")
	case "launch-bounds":
		say(&f.wrong, "this back end ignores its launch bounds")
	case patches.CodeObject:
		say(&f.wrong, "it is for a code object version that this back end does not write by itself")
	case "triple-and-layout":
		say(&f.harmless, "its triple or data layout is not this release's own, so a linker may warn")
	case "amdgpu-features":
		say(&f.harmless, "llc warns of target features that it does not know")
	case "missing-intrinsics":
		say(&f.harmless, "it declares newer intrinsics, and does not call them")
	case "sqrt":
		say(&f.harmless, "sqrtf is approximate unless the compiler reflects __CUDA_PREC_SQRT as 1")
	default:
		say(&f.wrong, "it needs the patch "+change.Patch, change.Notes...)
	}
}

// readsAttr reports whether the release gets by with an attribute that a patch would restate.
func (f *findings) readsAttr(name string) bool {
	return name == ir.AttrMemory.String() && f.llvm.HasAttr(uint8(ir.AttrMemory)) ||
		name == ir.AttrCaptures.String() && f.llvm.Has(target.CapturesRead)
}

// upgrades reports whether the release itself rewrites an older form of an intrinsic.
func (f *findings) upgrades(name string) bool {
	intrinsic, _ := target.FindIntrinsic(name)
	_, known := intrinsic.In(f.llvm)
	return known && f.producer <= f.llvm && f.llvm.Has(target.Operation{Machine: f.machine, Name: name, Type: "f32"}.Compiled())
}

// record is an encoding that no patch speaks of, since devlib's writer never uses it unasked.
type record struct {
	of      string
	feature target.Feature
}

func newRecords(m *ir.Module) (records []record) {
	use := func(of string, features ...target.Feature) {
		for _, feature := range features {
			if r := (record{of, feature}); target.Version(m.Release).Has(feature) && !slices.Contains(records, r) {
				records = append(records, r)
			}
		}
	}
	for i := range m.NumConsts() {
		switch c := m.Const(ir.ConstValue.Value(i)); {
		case c.Kind == ir.AsmConst:
			use("inline assembly", target.UnwindAsmRecord, target.TypedAsmRecord)
		case c.Op == ir.GEP:
			use("constant addresses", target.FlaggedGEPRecord)
		}
	}
	for fn := range m.Globals() {
		if fn.Body != nil && fn.Body.Has(func(in *ir.Inst) bool { return in.Op == ir.AtomicRMW }) {
			use(ir.AtomicRMW.String(), target.TypedRMWRecord)
		}
	}
	return records
}
