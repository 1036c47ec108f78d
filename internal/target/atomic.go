package target

// Each of these returns the back ends that compile an atomic operation for which their GPU has no instruction.

// NarrowCmpXchg is for a cmpxchg of 8 or 16 bits.
func (m Machine) NarrowCmpXchg() Feature { return m.since(9, 15) }

// NarrowRMW is for an atomicrmw of 8 or 16 bits.
func (m Machine) NarrowRMW() Feature { return m.since(16, 15) }

// LoopedRMW is for an atomicrmw nand or fsub.
func (m Machine) LoopedRMW() Feature { return m.since(9, 15) }

// WrappingRMW is for an atomicrmw uinc_wrap or udec_wrap.
func (m Machine) WrappingRMW() Feature { return m.since(17, 16) }

// VectorAccess is for a load or store of a vector.
func (m Machine) VectorAccess() Feature { return m.since(23, 23) }

func (m Machine) since(amdgcn, nvptx Version) Feature {
	switch {
	case m == AMDGCN:
		return Feature{Since: amdgcn}
	case m.IsNVPTX():
		return Feature{Since: nvptx}
	}
	return Feature{}
}
