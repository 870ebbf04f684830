//! The table of directives.

mod conditions;
mod data;
mod files;
mod kernel;
mod metadata;
mod sections;
mod symbols;
mod target;

pub use conditions::Conditions;
pub use data::{NOP, to_bytes, wide_integer};
pub use files::Includes;
pub use kernel::Kernels;
pub use target::RegisterCounts;

use crate::assembler::{Assembler, Outcome};
use crate::expression::Term;
use crate::reader::Reader;
use crate::report::Site;
use crate::symbols::SymbolId;
use crate::{Position, Severity, strings};
use conditions::{Conditional as C, Test};
use gfxasm_object::{Header, constants as elf, metadata::Dialect};
use gfxasm_syntax::{Cursor, Error};
use std::ops::Range;

type Run = fn(&mut Assembler<'_>, &mut Cursor<'_>) -> Outcome;

pub enum Directive {
    /// It shapes the output, and so appears in a listing.
    Output(Run),
    /// It only steers the assembler.
    Control(Run),
    /// It takes the lines that follow.
    Block(fn(&mut Assembler<'_>, Range<usize>, &mut Cursor<'_>, &mut Reader<'_>) -> Outcome),
    /// It counts even within a branch that is not taken.
    Conditional(C),
}

/// What directives leave for the end of the pass.
#[derive(Default)]
pub struct Extras {
    pub target_declared: bool,
    pub first_need_of_target: Option<Position>,
    pub code_object_version: Option<u8>,
    pub header: Option<Header>,
    pub significant_addresses: Option<Vec<SymbolId>>,
    pub assertions: Vec<(Term, Site, String)>,
    pub pal_registers: std::collections::BTreeMap<u32, u32>,
    pub has_ident: bool,
}

macro_rules! directives {
    ($($($name:literal)+ => $directive:expr,)*) => {
        /// The directive with a name in lower case.
        #[inline]
        pub fn find(name: &[u8]) -> Option<Directive> {
            use Directive::{Block, Conditional, Control, Output};
            match name {
                $($($name)|+ => Some($directive),)*
                _ => None,
            }
        }

        /// The name of every directive, but for those within `.amdhsa_kernel`.
        pub fn names() -> impl Iterator<Item = &'static str> {
            [$($(&$name[..],)+)*].into_iter().filter_map(|name| str::from_utf8(name).ok())
        }
    };
}

directives! {
    b".if" b".ifne" => Conditional(C::If(Test::Number(|n| n != 0))),
    b".ifeq" => Conditional(C::If(Test::Number(|n| n == 0))),
    b".iflt" => Conditional(C::If(Test::Number(|n| n < 0))),
    b".ifle" => Conditional(C::If(Test::Number(|n| n <= 0))),
    b".ifgt" => Conditional(C::If(Test::Number(|n| n > 0))),
    b".ifge" => Conditional(C::If(Test::Number(|n| n >= 0))),
    b".ifdef" => Conditional(C::If(Test::Defined(true))),
    b".ifndef" b".ifnotdef" => Conditional(C::If(Test::Defined(false))),
    b".ifb" => Conditional(C::If(Test::Blank(true))),
    b".ifnb" => Conditional(C::If(Test::Blank(false))),
    b".ifc" => Conditional(C::If(Test::SameText(true))),
    b".ifnc" => Conditional(C::If(Test::SameText(false))),
    b".ifeqs" => Conditional(C::If(Test::SameString(true))),
    b".ifnes" => Conditional(C::If(Test::SameString(false))),
    b".elseif" => Conditional(C::ElseIf),
    b".else" => Conditional(C::Else),
    b".endif" => Conditional(C::End),

    b".macro" => Block(|a, span, c, reader| a.define_macro(span, c, reader)),
    b".rept" b".rep" => Block(|a, span, c, reader| a.repeat(span, c, reader)),
    b".irp" => Block(|a, span, c, reader| a.repeat_for_values(span, c, reader)),
    b".irpc" => Block(|a, span, c, reader| a.repeat_for_characters(span, c, reader)),
    b".exitm" b".endm" b".endmacro" => Control(|a, c| a.exit_macro(c)),
    b".purgem" => Control(|a, c| a.remove_macro(c)),
    b".altmacro" => Control(|a, _| set(&mut a.macros.alternate, true)),
    b".noaltmacro" => Control(|a, _| set(&mut a.macros.alternate, false)),
    b".include" => Control(|a, c| a.include(c)),
    b".end" => Control(|a, _| set(&mut a.ended, true)),
    b".error" b".err" => Control(|_, c| Err(message(c, "the source reports an error here")?)),
    b".warning" => Control(|a, c| a.warn(c)),
    b".print" => Control(|a, c| a.print(c)),
    b".abort" => Control(|a, c| Err(a.fatal(whole(c), "the source aborts here".into()))),
    b".line" b".lto_discard" => Control(|_, c| set(&mut c.at, c.text.len())),

    b".set" b".equ" => Output(|a, c| a.set_symbol(c, false)),
    b".equiv" => Output(|a, c| a.set_symbol(c, true)),
    b".globl" b".global" => Output(|a, c| a.set_binding(c, elf::STB_GLOBAL)),
    b".weak" => Output(|a, c| a.set_binding(c, elf::STB_WEAK)),
    b".local" => Output(|a, c| a.set_binding(c, elf::STB_LOCAL)),
    b".hidden" => Output(|a, c| a.set_visibility(c, elf::STV_HIDDEN)),
    b".protected" => Output(|a, c| a.set_visibility(c, elf::STV_PROTECTED)),
    b".internal" => Output(|a, c| a.set_visibility(c, elf::STV_INTERNAL)),
    b".extern" => Output(|a, c| a.declare_external(c)),
    b".type" => Output(|a, c| a.set_type(c)),
    b".size" => Output(|a, c| a.set_size(c)),
    b".weakref" => Output(|a, c| a.weak_reference(c)),
    b".symver" => Output(|a, c| a.symbol_version(c)),
    b".comm" b".common" => Output(|a, c| a.common(c, false)),
    b".lcomm" => Output(|a, c| a.common(c, true)),
    b".amdgpu_lds" => Output(|a, c| a.lds(c)),
    b".addrsig" => Output(|a, c| a.significant_address(c)),
    b".addrsig_sym" => Output(|a, c| a.significant_address(c)),
    b".cg_profile" => Output(|a, c| a.call_graph_edge(c)),
    b".gfxasm_symbol" => Output(|a, c| a.verbatim_symbol(c)),

    b".byte" b".dc.b" => Output(|a, c| a.integers(c, 1)),
    b".short" b".value" b".2byte" b".dc" b".dc.w" => Output(|a, c| a.integers(c, 2)),
    b".long" b".int" b".4byte" b".dc.l" => Output(|a, c| a.integers(c, 4)),
    b".quad" b".8byte" b".dc.a" => Output(|a, c| a.integers(c, 8)),
    b".octa" => Output(|a, c| a.wide_integers(c)),
    b".float" b".single" b".dc.s" => Output(|a, c| a.floats(c, 4)),
    b".double" b".dc.d" => Output(|a, c| a.floats(c, 8)),
    b".uleb128" => Output(|a, c| a.leb128s(c, false)),
    b".sleb128" => Output(|a, c| a.leb128s(c, true)),
    b".ascii" => Output(|a, c| a.strings(c, false)),
    b".asciz" b".string" => Output(|a, c| a.strings(c, true)),
    b".base64" => Output(|a, c| a.base64(c)),
    b".incbin" => Output(|a, c| a.include_bytes(c)),
    b".fill" => Output(|a, c| a.fill(c)),
    b".zero" b".space" b".skip" b".dcb.b" b".ds.b" => Output(|a, c| a.block(c, 1)),
    b".dcb" b".dcb.w" b".ds" b".ds.w" => Output(|a, c| a.block(c, 2)),
    b".dcb.l" b".ds.l" b".ds.s" => Output(|a, c| a.block(c, 4)),
    b".ds.d" => Output(|a, c| a.block(c, 8)),
    b".ds.p" b".ds.x" => Output(|a, c| a.block(c, 12)),
    b".dcb.s" => Output(|a, c| a.float_block(c, 4)),
    b".dcb.d" => Output(|a, c| a.float_block(c, 8)),
    b".p2align" => Output(|a, c| a.align(c, true, 1)),
    b".p2alignw" => Output(|a, c| a.align(c, true, 2)),
    b".p2alignl" => Output(|a, c| a.align(c, true, 4)),
    b".balign" b".align" => Output(|a, c| a.align(c, false, 1)),
    b".balignw" => Output(|a, c| a.align(c, false, 2)),
    b".balignl" b".align32" => Output(|a, c| a.align(c, false, 4)),
    b".org" => Output(|a, c| a.origin(c)),
    b".reloc" => Output(|a, c| a.relocation(c)),
    b".gfxasm_assert" => Output(|a, c| a.assertion(c)),

    b".section" => Output(|a, c| a.section(c, false)),
    b".pushsection" => Output(|a, c| a.section(c, true)),
    b".popsection" => Output(|a, c| a.pop_section(c)),
    b".previous" => Output(|a, c| a.previous_section(c)),
    b".subsection" => Output(|a, c| a.subsection(a.sections.current.section, c)),
    b".text" => Output(|a, c| a.subsection(0, c)),
    b".data" => Output(|a, c| a.standard_section(b".data", c)),
    b".rodata" => Output(|a, c| a.standard_section(b".rodata", c)),
    b".bss" => Output(|a, c| a.standard_section(b".bss", c)),
    b".tdata" => Output(|a, c| a.standard_section(b".tdata", c)),
    b".tbss" => Output(|a, c| a.standard_section(b".tbss", c)),
    b".data.rel" => Output(|a, c| a.standard_section(b".data.rel", c)),
    b".data.rel.ro" => Output(|a, c| a.standard_section(b".data.rel.ro", c)),
    b".eh_frame" => Output(|a, c| a.standard_section(b".eh_frame", c)),
    b".ident" => Output(|a, c| a.ident(c)),
    b".version" => Output(|a, c| a.version_note(c)),
    b".gfxasm_address" => Output(|a, c| a.pin_section(c)),

    b".amdgcn_target" => Output(|a, c| a.declare_target(c).map(drop)),
    b".amd_amdgpu_isa" => Output(|a, c| a.isa_note(c)),
    b".amdhsa_code_object_version" => Output(|a, c| a.code_object_version(c)),
    b".gfxasm_header" => Output(|a, c| a.verbatim_header(c)),
    b".gfxasm_wavefront_size" => Output(|a, c| a.wavefront_size(c)),
    b".amdgpu_hsa_kernel" => Output(|a, c| a.legacy_kernel(c)),
    b".amd_kernel_code_t" => Block(|a, span, c, reader| a.kernel_code(span, c, reader)),
    b".amdhsa_kernel" => Output(|a, c| a.open_kernel(c)),
    b".end_amdhsa_kernel" => Output(|a, c| a.close_kernel(c)),
    b".gfxasm_entry" => Output(|a, c| a.kernel_entry(c)),
    b".gfxasm_bits" => Output(|a, c| a.kernel_bits(c)),
    b".amdgpu_metadata" => Block(|a, span, c, reader| a.metadata(Dialect::Hsa, span, c, reader)),
    b".amdgpu_pal_metadata" => Block(|a, span, c, reader| a.metadata(Dialect::Pal, span, c, reader)),
    b".gfxasm_metadata" => Block(|a, span, c, reader| a.metadata(Dialect::Verbatim, span, c, reader)),
    b".amd_amdgpu_pal_metadata" => Output(|a, c| a.pal_registers(c)),

    b".file" => Output(|a, c| a.file(c)),
    b".loc" => Output(|a, c| a.location(c)),
    b".cfi_sections" => Output(|a, c| a.frame_sections(c)),
    b".cfi_startproc" => Output(|a, c| a.start_frame(c)),
    b".cfi_endproc" b".cfi_def_cfa" b".cfi_def_cfa_offset" b".cfi_def_cfa_register" b".cfi_adjust_cfa_offset"
    b".cfi_llvm_def_aspace_cfa" b".cfi_offset" b".cfi_rel_offset" b".cfi_val_offset" b".cfi_register" b".cfi_restore"
    b".cfi_undefined" b".cfi_same_value" b".cfi_remember_state" b".cfi_restore_state" b".cfi_return_column"
    b".cfi_signal_frame" b".cfi_window_save" b".cfi_escape" => Output(|a, c| a.frame_rule(c)),
}

/// Whether a name, in either case, is a conditional directive.
#[inline]
pub fn is_conditional(name: &[u8]) -> bool {
    conditional(name).is_some()
}

#[inline]
fn conditional(name: &[u8]) -> Option<C> {
    const LONGEST: usize = ".ifnotdef".len();
    let [b'.', b'i' | b'e' | b'I' | b'E', ..] = name else { return None };
    let mut lower = [0; LONGEST];
    let lower = lower.get_mut(..name.len())?;
    lower.iter_mut().zip(name).for_each(|(lower, byte)| *lower = byte.to_ascii_lowercase());
    if let Directive::Conditional(conditional) = find(lower)? { Some(conditional) } else { None }
}

fn set<T>(place: &mut T, value: T) -> Outcome {
    *place = value;
    Ok(())
}

/// The span of a whole statement.
pub fn whole(cursor: &Cursor<'_>) -> Range<usize> {
    cursor.text.len() - cursor.text.trim_ascii_start().len()..cursor.text.trim_ascii_end().len()
}

/// Reads items with commas between, to the end of the line. There may be none.
pub fn each_item(cursor: &mut Cursor<'_>, mut read: impl FnMut(&mut Cursor<'_>) -> Outcome) -> Outcome {
    let mut more = !cursor.at_end();
    while more {
        cursor.peek();
        read(cursor)?;
        more = cursor.eat(b',');
    }
    Ok(())
}

fn message(cursor: &mut Cursor<'_>, default: &str) -> Result<Error, Error> {
    let text = if cursor.at_end() { default.into() } else { String::from_utf8_lossy(strings::raw(cursor)?) };
    Ok(Error::new(whole(cursor), text))
}

impl Assembler<'_> {
    fn warn(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let warning = message(cursor, "the source reports a warning here")?;
        self.report(Severity::Warning, warning, cursor.text);
        Ok(())
    }

    fn print(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        self.out.printed.extend(strings::raw(cursor)?.iter().chain(b"\n"));
        Ok(())
    }

    fn assertion(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let (term, span) = self.term(cursor)?;
        cursor.expect(b',')?;
        let (site, message) = (self.site(span), strings::text(cursor)?);
        self.other_memory += 128 + message.len();
        self.extras.assertions.push((term, site, message));
        Ok(())
    }

    #[cold]
    pub fn unknown_directive(&mut self, name: &[u8], span: Range<usize>) -> Error {
        let name = &*String::from_utf8_lossy(name);
        let removed = |replacement: &str| {
            Error::new(span.clone(), format!("{name} belongs to code object v2, which is no longer written"))
                .with_help(format!("use {replacement}"))
        };
        let stray = |opener: &str| Error::new(span.clone(), format!("{name} has no {opener} before it"));
        let unknown = Error::new(span.clone(), format!("unknown directive {}", strings::show(name.as_bytes())));
        match name {
            ".hsa_code_object_version" => removed(".amdhsa_code_object_version 5"),
            ".hsa_code_object_isa" => removed(&format!(".amdgcn_target \"amdgcn-amd-amdhsa--{}\"", self.target)),
            ".amd_amdgpu_hsa_metadata" => removed(".amdgpu_metadata"),
            ".hsatext" => removed(".text"),
            ".hsadata_global_agent" | ".hsadata_global_program" => removed(".data"),
            ".hsarodata_readonly_agent" => removed(".rodata"),
            ".endr" => stray(".rept, .irp or .irpc"),
            ".word" | ".hword" | ".half" | ".dword" => {
                unknown.with_help("write .short, .long or .quad for 2, 4 or 8 bytes")
            }
            _ if name.starts_with(".end_amd") => stray(&name.replacen("end_", "", 1)),
            _ if name.starts_with(".amdhsa_") && !name.starts_with(".amdhsa_code") => stray(".amdhsa_kernel"),
            _ if !self.may_search() => unknown,
            _ => match gfxasm_object::nearest(name, names().map(|name| -> &str { name }).chain(self.macros.names())) {
                Some(other) => unknown.with_replacement(other),
                None => unknown,
            },
        }
    }
}
