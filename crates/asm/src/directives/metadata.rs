//! Directives that add notes.

use super::{each_item, whole};
use crate::assembler::{Assembler, Outcome};
use crate::reader::Reader;
use crate::{Severity, strings};
use gfxasm_object::metadata::{self, Dialect};
use gfxasm_object::{Os, constants as elf, write_note};
use gfxasm_syntax::{Cursor, Error};
use std::ops::Range;

const NT_VERSION: u32 = 1;
const NT_AMD_HSA_ISA_NAME: u32 = 11;
const NT_AMD_PAL_METADATA: u32 = 12;

impl Assembler<'_> {
    fn add_note(&mut self, owner: &[u8], kind: u32, contents: &[u8], loaded: bool) -> Outcome {
        let flags = if loaded { elf::SHF_ALLOC.into() } else { 0 };
        let section = self.sections.named(b".note", elf::SHT_NOTE, flags, 0);
        self.in_section(section, |assembler| {
            assembler.ensure_contents(0..0)?;
            assembler.align_with_zeros(4)?;
            write_note(owner, kind, contents, &mut assembler.sections.current.data);
            Ok(())
        })
    }

    /// `.version`
    pub(super) fn version_note(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        self.add_note(strings::raw(cursor)?, NT_VERSION, &[], false)
    }

    /// `.amd_amdgpu_isa`
    pub(super) fn isa_note(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let name = self.declare_target(cursor)?;
        self.refuse_under_hsa(cursor, ".amdgcn_target")?;
        self.add_note(b"AMD", NT_AMD_HSA_ISA_NAME, name.as_bytes(), false)
    }

    /// `.amd_amdgpu_pal_metadata register, value, ...`
    pub(super) fn pal_registers(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        self.require_os(cursor, Os::Pal)?;
        each_item(cursor, |cursor| {
            let register = self.number_in(cursor, "the register", 0, u32::MAX.into())? as u32;
            cursor.expect(b',')?;
            let value = self.number_in(cursor, "the value", i32::MIN.into(), u32::MAX.into())? as u32;
            *self.extras.pal_registers.entry(register).or_default() |= value;
            Ok(())
        })
    }

    pub fn finish_pal_registers(&mut self) -> Outcome {
        let words = self.extras.pal_registers.iter().flat_map(|(register, value)| [register, value]);
        let contents: Vec<_> = words.flat_map(|word| word.to_le_bytes()).collect();
        if contents.is_empty() { Ok(()) } else { self.add_note(b"AMD", NT_AMD_PAL_METADATA, &contents, false) }
    }

    /// Reads a block of YAML into a note.
    pub(super) fn metadata(
        &mut self,
        dialect: Dialect,
        span: Range<usize>,
        cursor: &mut Cursor<'_>,
        reader: &mut Reader<'_>,
    ) -> Outcome {
        let closer = if dialect == Dialect::Pal { ".end_amdgpu_pal_metadata" } else { ".end_amdgpu_metadata" };
        // Each line's number in the file.
        let (mut yaml, mut lines, mut scratch) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            let unclosed = || Error::new(span.clone(), format!("this has no matching {closer}"));
            let statement = reader.next(&mut scratch, false).ok_or_else(unclosed)?;
            self.charge(statement.text.len())?;
            let text = statement.text.trim_ascii_end();
            if text.last().map(u8::to_ascii_lowercase) == closer.bytes().last()
                && text.trim_ascii_start().eq_ignore_ascii_case(closer.as_bytes())
            {
                break;
            }
            lines.push(statement.line);
            yaml.extend_from_slice(statement.text);
            yaml.push(b'\n');
        }
        if self.is_listed() {
            self.echo(&[&cursor.text[span], b"\n", &yaml, b"\t", closer.as_bytes()].concat());
        }
        if dialect == Dialect::Hsa {
            self.require_os(cursor, Os::Hsa)?;
        }
        let errors = match metadata::compile(&yaml, dialect) {
            Ok(note) => {
                return self.add_note(metadata::NOTE_OWNER, metadata::NOTE_TYPE, &note, self.assumed.os == Os::Hsa);
            }
            Err(errors) if lines.is_empty() => return Err(Error::new(whole(cursor), &errors[0].message)),
            Err(errors) => errors,
        };
        let first_line = self.position.line;
        let starts = Vec::from_iter([0].into_iter().chain(memchr::memchr_iter(b'\n', &yaml).map(|end| end + 1)));
        for error in errors {
            let index = starts.partition_point(|&start| start <= error.offset).min(lines.len()) - 1;
            let (start, end) = (starts[index], starts[index + 1]);
            let word = yaml[error.offset.min(end)..end].iter().take_while(|byte| !b": \t\r\n".contains(byte)).count();
            self.position.line = lines[index];
            let at = error.offset - start;
            self.report(Severity::Error, Error::new(at..at + word, error.message), &yaml[start..end]);
        }
        self.position.line = first_line;
        Ok(())
    }
}
