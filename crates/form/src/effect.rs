//! What `effects.isa` can say about an instruction. [`crate::Form::effects`] holds the flags, then the counters.

use crate::named_enum;

named_enum! {
    /// A fact about what an instruction does.
    Flag {
        /// It runs on the scalar unit.
        Salu,
        /// It runs on the vector unit.
        Valu,
        /// It goes through the scalar cache.
        Smem,
        /// It goes through the vector cache.
        Vmem,
        /// It reads memory or LDS.
        Load,
        /// It writes memory or LDS.
        Store,
        /// It changes memory or LDS in one step.
        Atomic,
        /// It uses the texture sampler.
        Sample,
        /// It uses the ray tracer.
        Bvh,
        /// It uses GDS.
        Gds,
        /// It invalidates or writes back a cache.
        Cache,
        /// It moves data between memory and LDS without registers.
        LdsTransfer,
        /// It sends a message.
        Message,
        /// It synchronises waves.
        Barrier,
        /// It waits for counters.
        Wait,
        /// It may pass control to the target in its operand.
        Branch,
        /// It may also fall through.
        Conditional,
        /// It saves a return address.
        Call,
        /// It passes control to an address in registers.
        Indirect,
        /// It ends the wave.
        End,
        /// It runs on the slower unit for functions such as `exp`.
        Transcendental,
        /// It multiplies matrices.
        Matrix,
        /// Its result depends on other lanes or waves, so it may not move under another EXEC.
        Convergent,
        /// M0 chooses its registers.
        Indexed,
        /// It keeps the bytes of its destination that it does not write.
        Merges,
        /// It writes only the low half of its destination.
        LowHalf,
        /// It writes only the high half of its destination.
        HighHalf,
        /// It reads EXEC without naming it.
        ReadsExec,
        /// It writes EXEC without naming it.
        WritesExec,
        /// It reads VCC without naming it.
        ReadsVcc,
        /// It reads SCC.
        ReadsScc,
        /// It writes SCC.
        WritesScc,
        /// It reads M0 without naming it.
        ReadsM0,
        /// It writes M0 without naming it.
        WritesM0,
        /// It depends on the MODE register.
        ReadsMode,
        /// It changes the MODE register.
        WritesMode,
    }
}

named_enum! {
    /// A count of unfinished operations that software can wait for.
    Counter {
        /// Vector loads; before gfx10 also stores, and before gfx12 also samples.
        Load,
        /// Vector stores.
        Store,
        /// Samples.
        Sample,
        /// Ray queries.
        Bvh,
        /// LDS; before gfx12 also scalar memory and messages.
        Lds,
        /// Scalar memory and messages.
        Scalar,
        /// Exports, GDS data and parameter loads.
        Export,
        /// Asynchronous transfers to and from LDS.
        Async,
        /// Tensor transfers.
        Tensor,
        /// Memory instructions whose addresses are not yet translated.
        Translation,
    }
}

impl Flag {
    /// Its bit in [`crate::Form::effects`].
    pub const fn bit(self) -> u64 {
        1 << self as u32
    }
}

impl Counter {
    /// The bit of the first counter in [`crate::Form::effects`].
    pub const FIRST_BIT: u32 = 48;

    /// Its bit in [`crate::Form::effects`].
    pub const fn bit(self) -> u64 {
        1 << (Self::FIRST_BIT + self as u32)
    }

    /// Its name in wait instructions, which gfx12 changed.
    pub fn name(self, gfx12: bool) -> &'static str {
        match (self, gfx12) {
            (Self::Load, false) => "vmcnt",
            (Self::Store, false) => "vscnt",
            (Self::Lds, false) => "lgkmcnt",
            (Self::Load, true) => "loadcnt",
            (Self::Store, true) => "storecnt",
            (Self::Lds, true) => "dscnt",
            (Self::Sample, _) => "samplecnt",
            (Self::Bvh, _) => "bvhcnt",
            (Self::Scalar, _) => "kmcnt",
            (Self::Export, _) => "expcnt",
            (Self::Async, _) => "asynccnt",
            (Self::Tensor, _) => "tensorcnt",
            (Self::Translation, _) => "xcnt",
        }
    }
}
