//! A processor with the modes that change how its code is read and written.

use crate::{Feature, Processor};
use core::fmt;

/// The state of `xnack` or `sramecc`. The values are those of the ELF header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    /// The processor lacks it.
    Unsupported = 0,
    /// The code runs either way.
    Any = 1,
    /// The code needs it off.
    Off = 2,
    /// The code needs it on.
    On = 3,
}

/// How 16-bit vector operands are written on gfx11 and later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Halves {
    /// `v3.l` and `v3.h` only: LLVM's `+real-true16`.
    Named,
    /// Plain `v3` only: LLVM's `-real-true16`.
    Plain,
    /// Both are read, and halves are printed.
    Either,
}

/// A processor and its modes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// The processor.
    pub processor: Processor,
    /// Lane masks may be 32 bits wide.
    pub wave32: bool,
    /// Lane masks may be 64 bits wide. LLVM's flags can turn both sizes on.
    pub wave64: bool,
    /// How 16-bit vector operands are written.
    pub halves: Halves,
    /// Replay of memory faults.
    pub xnack: Setting,
    /// Error correction of on-chip memory.
    pub sramecc: Setting,
    /// Waves of a work-group may run on different compute units (gfx90a family).
    pub tgsplit: bool,
    /// A work-group stays on one compute unit (gfx10 and later).
    pub cumode: bool,
}

/// Why a target's name or attributes were refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetError<'a> {
    /// No processor has this name.
    UnknownProcessor(&'a str),
    /// gfxasm does not know this attribute.
    UnknownAttribute(&'a str),
    /// The processor lacks this mode.
    Unsupported(Processor, &'a str),
}

impl Target {
    /// The processor's default modes, taking 16-bit operands both with and without their halves.
    pub fn new(processor: Processor) -> Self {
        let setting = |feature| if processor.has(feature) { Setting::Any } else { Setting::Unsupported };
        let wave32 = processor.has(Feature::Wave32);
        Self {
            processor,
            wave32,
            wave64: !wave32,
            halves: Halves::Either,
            xnack: setting(Feature::Xnack),
            sramecc: setting(Feature::Sramecc),
            tgsplit: false,
            cumode: processor.has(Feature::Gfx125),
        }
    }

    /// Reads a name such as `gfx942` or `gfx90a:sramecc+:xnack-`.
    pub fn from_id(id: &str) -> Result<Self, TargetError<'_>> {
        let mut parts = id.split(':');
        let name = parts.next().unwrap_or_default();
        let mut target = Self::new(Processor::from_name(name).ok_or(TargetError::UnknownProcessor(name))?);
        for part in parts {
            match part.split_at_checked(part.len().saturating_sub(1)) {
                Some((name @ ("xnack" | "sramecc"), sign @ ("+" | "-"))) => target.set(name, sign == "+")?,
                _ => return Err(TargetError::UnknownAttribute(part)),
            }
        }
        Ok(target)
    }

    /// Writes 16-bit operands as LLVM does by default, for the commands that stand in for its tools.
    #[must_use]
    pub fn with_llvm_defaults(self) -> Self {
        let named = self.has(Feature::Gfx11) && !self.has(Feature::Gfx12);
        Self { halves: if named { Halves::Named } else { Halves::Plain }, ..self }
    }

    /// Applies a list such as `+wavefrontsize64,-xnack`.
    pub fn with_attributes(mut self, list: &str) -> Result<Self, TargetError<'_>> {
        let default_waves = (self.wave32, self.wave64);
        (self.wave32, self.wave64) = (false, false);
        for attribute in list.split(',').filter(|attribute| !attribute.is_empty()) {
            self.set(attribute.trim_start_matches(['+', '-']), !attribute.starts_with('-'))?;
        }
        if !self.wave32 && !self.wave64 {
            (self.wave32, self.wave64) = default_waves;
        }
        Ok(self)
    }

    /// The same target with one wave size: 64 lanes, or else 32.
    #[must_use]
    pub fn with_wave64(self, wave64: bool) -> Self {
        Self { wave32: !wave64, wave64, ..self }
    }

    /// Whether its processor has a feature, or descends from a generation.
    #[inline]
    pub fn has(&self, feature: Feature) -> bool {
        self.processor.has(feature)
    }

    fn set<'a>(&mut self, name: &'a str, on: bool) -> Result<(), TargetError<'a>> {
        let processor = self.processor;
        let supported = |feature| match processor.has(feature) {
            false if on => Err(TargetError::Unsupported(processor, name)),
            has => Ok(has),
        };
        let setting = if on { Setting::On } else { Setting::Off };
        match name {
            "wavefrontsize32" => self.wave32 = supported(Feature::Wave32)? && on,
            "wavefrontsize64" => self.wave64 = supported(Feature::Wave64)? && on,
            "real-true16" => self.halves = if on { Halves::Named } else { Halves::Plain },
            "xnack" if supported(Feature::Xnack)? => self.xnack = setting,
            "sramecc" if supported(Feature::Sramecc)? => self.sramecc = setting,
            "xnack" | "sramecc" => {}
            "tgsplit" => self.tgsplit = on,
            "cumode" => self.cumode = on,
            _ => return Err(TargetError::UnknownAttribute(name)),
        }
        Ok(())
    }
}

/// Prints the name that [`Target::from_id`] reads.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.processor.name())?;
        for (name, setting) in [("sramecc", self.sramecc), ("xnack", self.xnack)] {
            match setting {
                Setting::On => write!(f, ":{name}+")?,
                Setting::Off => write!(f, ":{name}-")?,
                Setting::Any | Setting::Unsupported => {}
            }
        }
        Ok(())
    }
}

impl fmt::Display for TargetError<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::UnknownProcessor(name) => {
                let shared = |p: &Processor| p.name().bytes().zip(name.bytes()).take_while(|(a, b)| a == b).count();
                let longest = Processor::all().map(|p| shared(&p)).max().unwrap_or(0);
                write!(f, "unknown processor '{}'; the nearest are", name.escape_debug())?;
                Processor::all().filter(|p| shared(p) == longest).try_for_each(|p| write!(f, " {p}"))
            }
            Self::UnknownAttribute(name) => write!(
                f,
                "unknown target attribute '{}'; a processor's name takes :xnack± and :sramecc±, and attributes are \
                 ±wavefrontsize32, ±wavefrontsize64, ±real-true16, ±xnack, ±sramecc, ±tgsplit and ±cumode",
                name.escape_debug()
            ),
            Self::Unsupported(processor, name) => write!(f, "{processor} does not have {name}"),
        }
    }
}

impl core::error::Error for TargetError<'_> {}
