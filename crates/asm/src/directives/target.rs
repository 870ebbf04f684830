//! Directives and symbols that concern the target.

use super::whole;
use crate::assembler::{Assembler, Outcome};
use crate::passes::Assumptions;
use crate::strings;
use crate::symbols::{State, SymbolId};
use gfxasm_isa::{Feature, Setting, Target};
use gfxasm_object::{Header, Os, constants::STT_AMDGPU_HSA_KERNEL};
use gfxasm_syntax::{Cursor, Error, Parsed};

const DEFAULT_CODE_OBJECT_VERSION: u8 = 6;

/// The symbols that count registers are the first in the table.
const VGPR_SYMBOL: SymbolId = 0;
const SGPR_SYMBOL: SymbolId = 1;
const AGPR_SYMBOL: SymbolId = 2;

/// One more than the highest register named so far.
#[derive(Default)]
pub struct RegisterCounts {
    pub vgprs: u16,
    pub agprs: u16,
    /// Since the last `.amdgpu_hsa_kernel`: VGPRs, SGPRs and AGPRs.
    in_kernel: [u16; 3],
    /// By register file: an instruction whose ends are below these changes no count.
    limits: [u16; 3],
}

impl RegisterCounts {
    /// Whether an instruction is sure to change no count.
    #[inline(always)]
    pub fn cover(&self, parsed: &Parsed) -> bool {
        let ([sgprs, vgprs, agprs, _], limits) = (parsed.ends, self.limits);
        (sgprs < limits[0]) & (vgprs < limits[1]) & (agprs < limits[2])
    }

    /// A symbol that counts registers may have been set.
    #[inline]
    pub fn forget_limits(&mut self) {
        self.limits = [0; 3];
    }
}

impl Assembler<'_> {
    pub fn predefine_symbols(&mut self) {
        let version = self.target.processor.version();
        let names: &[&str] = match self.assumed.os {
            Os::Hsa => &[
                ".amdgcn.next_free_vgpr",
                ".amdgcn.next_free_sgpr",
                ".amdgcn.gfx_generation_number",
                ".amdgcn.gfx_generation_minor",
                ".amdgcn.gfx_generation_stepping",
            ],
            _ => &[
                ".kernel.vgpr_count",
                ".kernel.sgpr_count",
                ".kernel.agpr_count",
                ".option.machine_version_major",
                ".option.machine_version_minor",
                ".option.machine_version_stepping",
            ],
        };
        let values = [version.stepping, version.minor, version.major, 0, 0, 0];
        for (name, &value) in names.iter().zip(values[..names.len()].iter().rev()) {
            let id = self.symbols.intern(name.as_bytes());
            self.symbols[id].state = State::Constant(value.into());
        }
        for (name, value) in [
            ("GFX7", 0),
            ("GFX10", 4),
            ("GFX11", 6),
            ("GFX12", 9),
            ("W64_BIT", 0x2000),
            ("W32_BIT", 0x4000),
            ("MDP_BIT", 0x8000),
        ] {
            let id = self.symbols.intern(format!("UC_VERSION_{name}").as_bytes());
            self.symbols[id].state = State::Constant(value);
        }
        for (name, value) in &self.options.symbols {
            let id = self.symbols.intern(name.as_bytes());
            self.symbols.define(id, State::Constant(*value));
        }
    }

    #[inline(always)]
    pub fn count_registers(&mut self, parsed: &Parsed) {
        if !self.counts.cover(parsed) {
            self.raise_counts(parsed.ends);
        }
    }

    #[cold]
    fn raise_counts(&mut self, [sgprs, vgprs, agprs, _]: [u16; 4]) {
        self.counts.vgprs = self.counts.vgprs.max(vgprs);
        self.counts.agprs = self.counts.agprs.max(agprs);
        if self.assumed.os != Os::Hsa {
            return self.count_in_legacy_kernel([vgprs, sgprs, agprs]);
        }
        let ends = [sgprs, vgprs, agprs];
        self.counts.limits = std::array::from_fn(|file| self.counts.limits[file].max(ends[file] + 1));
        for (id, end) in [(VGPR_SYMBOL, vgprs), (SGPR_SYMBOL, sgprs)] {
            if matches!(self.symbols[id].state, State::Constant(count) if count < end.into()) {
                self.symbols.set_count(id, end.into());
            }
        }
    }

    fn count_in_legacy_kernel(&mut self, ends: [u16; 3]) {
        let counts = &mut self.counts.in_kernel;
        if ends != [0; 3] && ends.iter().zip(&*counts).all(|(end, count)| end <= count) {
            return;
        }
        *counts = std::array::from_fn(|file| counts[file].max(ends[file]));
        let [vgprs, sgprs, agprs] = counts.map(i64::from);
        let total = crate::expression::Operator::TotalVgprs.on_two(agprs, vgprs, &self.target).unwrap_or(vgprs);
        for (id, count) in [(VGPR_SYMBOL, total), (SGPR_SYMBOL, sgprs), (AGPR_SYMBOL, agprs)] {
            self.symbols.set_count(id, count);
        }
    }

    /// `.amdgpu_hsa_kernel`
    pub(super) fn legacy_kernel(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        self.refuse_under_hsa(cursor, "an .amdhsa_kernel block")?;
        let id = self.listed_symbol(cursor)?;
        self.symbols[id].kind = STT_AMDGPU_HSA_KERNEL;
        self.counts.in_kernel = [0; 3];
        self.count_in_legacy_kernel([0; 3]);
        Ok(())
    }

    pub(super) fn refuse_under_hsa(&self, cursor: &Cursor<'_>, replacement: &str) -> Outcome {
        let error =
            || Error::new(whole(cursor), "under HSA this belongs to code object v2, which is no longer written");
        if self.assumed.os == Os::Hsa { Err(error().with_help(format!("use {replacement}"))) } else { Ok(()) }
    }

    pub(super) fn require_os(&self, cursor: &Cursor<'_>, os: Os) -> Outcome {
        if self.assumed.os == os {
            return Ok(());
        }
        let message = format!("this directive is for {}, and the target's OS is {}", os.name(), self.assumed.os.name());
        Err(Error::new(whole(cursor), message).with_help(format!("use the triple amdgcn-amd-{}", os.name())))
    }

    /// `.amdgcn_target`. It gives the string.
    pub(super) fn declare_target(&mut self, cursor: &mut Cursor<'_>) -> Result<String, Error> {
        cursor.peek();
        let start = cursor.at;
        let text = strings::text(cursor)?;
        let span = start..cursor.at;
        let (Some(os), Some(id)) = (Os::from_triple(&text), text.splitn(5, '-').nth(4)) else {
            return Err(self.fatal(span, "expected a target such as \"amdgcn-amd-amdhsa--gfx942\"".into()));
        };
        let declared = match Target::from_id(id) {
            Ok(declared) => declared,
            Err(_) if id.contains('+') && !id.contains(':') => {
                let error = self.fatal(span, "this is how code object v3 named a target".into());
                return Err(error.with_help("write each mode after a colon, as in gfx906:sramecc+:xnack-"));
            }
            Err(cause) => return Err(self.fatal(span, cause.to_string())),
        };
        let is_open = !self.options.like_llvm && !self.extras.target_declared;
        self.extras.target_declared = true;
        let mut wanted = match self.assumed.target {
            Some(target) => target,
            None => self.options.adjust(declared).map_err(|cause| self.fatal(span.clone(), cause))?,
        };
        for (own, other) in [(&mut wanted.xnack, declared.xnack), (&mut wanted.sramecc, declared.sramecc)] {
            if is_open && *own == Setting::Any {
                *own = other;
            }
        }
        let wanted_os = self.options.os.unwrap_or(if is_open { os } else { self.assumed.os });
        // Code for either setting may be assembled for one of them.
        let fits = |own, other| own == other || other == Setting::Any && !self.options.like_llvm;
        if (wanted.processor, wanted_os) != (declared.processor, os)
            || !fits(wanted.xnack, declared.xnack)
            || !fits(wanted.sramecc, declared.sramecc)
        {
            let message = format!(
                "the source is for {declared} on {}, but is being assembled for {wanted} on {}",
                os.name(),
                wanted_os.name()
            );
            return Err(self.fatal(span, message));
        }
        if (Some(wanted), os) != (self.assumed.target, self.assumed.os) {
            self.restart = Some(Assumptions { target: Some(wanted), os, values: Vec::new() });
            self.stopped = true;
        }
        Ok(text)
    }

    pub(super) fn code_object_version(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        self.extras.code_object_version = Some(self.number_in(cursor, "the code object version", 4, 6)? as u8);
        Ok(())
    }

    /// `.gfxasm_header os_abi, abi_version, flags`
    pub(super) fn verbatim_header(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let os_abi = self.number_in(cursor, "the OS ABI", 0, 255)? as u8;
        cursor.expect(b',')?;
        let abi_version = self.number_in(cursor, "the ABI version", 0, 255)? as u8;
        cursor.expect(b',')?;
        let flags = self.number_in(cursor, "the flags", 0, u32::MAX.into())? as u32;
        self.extras.header = Some(Header { os_abi, abi_version, flags });
        Ok(())
    }

    pub fn header(&self) -> Header {
        let version = self.extras.code_object_version.or(self.options.code_object_version);
        let plain = || Header::new(&self.target, self.assumed.os, version.unwrap_or(DEFAULT_CODE_OBJECT_VERSION));
        self.extras.header.unwrap_or_else(plain)
    }

    /// `.gfxasm_wavefront_size`
    pub(super) fn wavefront_size(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let lanes = self.number(cursor)?;
        if !(lanes == 32 && self.target.has(Feature::Wave32) || lanes == 64 && self.target.has(Feature::Wave64)) {
            return Err(Error::new(whole(cursor), format!("{} has no waves of {lanes} lanes", self.target.processor)));
        }
        self.target = self.target.with_wave64(lanes == 64);
        self.forget_instructions();
        self.kernels.wave_size_stated = true;
        Ok(())
    }

    pub(super) fn largest_lds(&self) -> i64 {
        let has = |feature| self.target.has(feature);
        let kibibytes = match () {
            () if has(Feature::Gfx125) => 320,
            () if has(Feature::Gfx950) => 160,
            () if has(Feature::Gfx10) && !self.target.cumode => 128,
            () if has(Feature::Gfx7) => 64,
            () => 32,
        };
        kibibytes << 10
    }
}
