//! `.cfi_*`, `.debug_frame` and `.eh_frame`.

use super::{ADDRESS_SIZE, CODE_UNIT, Chunk};
use crate::Position;
use crate::assembler::{Assembler, Outcome};
use crate::directives::{each_item, whole};
use foldhash::HashMap;
use gfxasm_syntax::{Cursor, Error};

const DATA_UNIT: i64 = 4;
/// DWARF's number for the program counter.
const RETURN_COLUMN: u64 = 16;
/// A pointer is 4 signed bytes that count from its own address.
const RELATIVE_POINTERS: u8 = 0x1b;

/// What the frames that share a CIE have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Common {
    return_column: u64,
    is_signal: bool,
}

struct Frame {
    position: Position,
    common: Common,
    start: (u32, u64),
    /// The offset that the rules so far have reached, and at last the end.
    reached: u64,
    rules: Chunk,
    cfa_offset: i64,
    remembered: Vec<i64>,
}

#[derive(Default)]
pub struct Frames {
    done: Vec<Frame>,
    open: Option<Frame>,
    /// Whether to write `.eh_frame` and `.debug_frame`, if the source says.
    sections: Option<(bool, bool)>,
    pub memory: usize,
}

impl Assembler<'_> {
    /// `.cfi_sections`
    pub fn frame_sections(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let wanted = self.debug.frames.sections.insert((false, false));
        each_item(cursor, |cursor| {
            let mut start = *cursor;
            match cursor.name() {
                b".eh_frame" => wanted.0 = true,
                b".debug_frame" => wanted.1 = true,
                _ => return Err(start.unexpected(".eh_frame or .debug_frame")),
            }
            Ok(())
        })
    }

    /// `.cfi_startproc`
    pub fn start_frame(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        if { *cursor }.name() == b"simple" {
            cursor.name();
        }
        let (position, start) = (self.kept_position(), self.sections.here());
        let common = Common { return_column: RETURN_COLUMN, is_signal: false };
        let frame = Frame {
            position,
            common,
            start,
            reached: start.1,
            rules: Chunk::default(),
            cfa_offset: 0,
            remembered: Vec::new(),
        };
        self.debug.frames.memory += 2 * size_of::<Frame>();
        match self.debug.frames.open.replace(frame) {
            Some(earlier) => Err(Error::new(
                whole(cursor),
                format!("the frame from line {} has no .cfi_endproc", earlier.position.line),
            )),
            None => Ok(()),
        }
    }

    /// Any directive within a frame. The cursor is just past its name.
    pub fn frame_rule(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let span = whole(cursor);
        let written = cursor.text[..cursor.at].trim_ascii_end();
        let name = written.rsplit(|&byte| byte == b'.').next().unwrap_or_default().to_ascii_lowercase();
        let mut operands = Vec::new();
        each_item(cursor, |cursor| self.frame_operand(cursor).map(|operand| operands.push(operand)))?;
        let (section, here) = self.sections.here();
        let frames = &mut self.debug.frames;
        frames.memory += cursor.text.len();
        let frame =
            frames.open.as_mut().ok_or_else(|| Error::new(span.clone(), "this has no .cfi_startproc before it"))?;
        if section != frame.start.0 || here < frame.reached {
            return Err(Error::new(span, "this is not in the section where its frame starts"));
        }
        match (&name[b"cfi_".len()..], &operands[..]) {
            (b"endproc", []) => {
                frame.reached = here;
                frames.done.extend(frames.open.take());
            }
            (b"signal_frame", []) => frame.common.is_signal = true,
            (b"return_column", &[column @ 0..=i64::MAX]) => frame.common.return_column = column as u64,
            (name, operands) => frame.add_rule(name, operands, here).map_err(|cause| Error::new(span, cause))?,
        }
        Ok(())
    }

    /// A number, or a register as DWARF numbers it.
    fn frame_operand(&mut self, cursor: &mut Cursor<'_>) -> Result<i64, Error> {
        let mut ahead = *cursor;
        let name = ahead.name();
        let index = name.get(1..).and_then(|digits| str::from_utf8(digits).ok()?.parse::<u8>().ok()).map(i64::from);
        let wave32 = self.target.wave32;
        let number = match (name.first(), index) {
            (Some(b's'), Some(index @ ..64)) => 32 + index,
            (Some(b's'), Some(index @ ..106)) => 1024 + index,
            (Some(b'v'), Some(index)) => index + if wave32 { 1536 } else { 2560 },
            (Some(b'a'), Some(index)) => index + if wave32 { 2048 } else { 3072 },
            _ => return self.number(cursor),
        };
        *cursor = ahead;
        Ok(number)
    }

    pub(super) fn write_frames(&mut self) -> Outcome {
        let frames = std::mem::take(&mut self.debug.frames);
        if let Some(frame) = frames.open {
            self.report_at(frame.position, Error::new(0..0, "this has no matching .cfi_endproc"));
        }
        let (for_unwinding, for_debugging) = frames.sections.unwrap_or((true, false));
        for (name, is_eh, wanted) in [(".eh_frame", true, for_unwinding), (".debug_frame", false, for_debugging)] {
            if wanted && !frames.done.is_empty() {
                let (section, _) = self.end_of(name);
                self.in_section(section, |assembler| assembler.align_with_zeros(ADDRESS_SIZE.into()))?;
                let chunk = write_records(&frames.done, is_eh, self.end_of(name), self.debug.version);
                self.append(section, &chunk)?;
            }
        }
        Ok(())
    }
}

impl Frame {
    fn add_rule(&mut self, name: &[u8], operands: &[i64], here: u64) -> Result<(), &'static str> {
        let rules = &mut self.rules;
        if !(here - self.reached).is_multiple_of(CODE_UNIT) {
            return Err("this is not a whole number of words into its frame");
        }
        match (here - std::mem::replace(&mut self.reached, here)) / CODE_UNIT {
            0 => &mut *rules,
            units @ ..0x40 => rules.put(&[0x40 | units as u8]),
            units @ ..0x100 => rules.put(&[2, units as u8]),
            units @ ..0x1_0000 => rules.put(&[3]).put(&(units as u16).to_le_bytes()),
            units => rules.put(&[4]).put(&(units as u32).to_le_bytes()),
        };
        let factored = |offset: i64| {
            if offset % DATA_UNIT == 0 { Ok(offset / DATA_UNIT) } else { Err("the offset must be a multiple of 4") }
        };
        match (name, operands) {
            (b"def_cfa" | b"llvm_def_aspace_cfa", &[_, offset, ..]) | (b"def_cfa_offset", &[offset]) => {
                self.cfa_offset = offset
            }
            (b"adjust_cfa_offset", &[change]) => self.cfa_offset = self.cfa_offset.wrapping_add(change),
            (b"remember_state", _) => self.remembered.push(self.cfa_offset),
            (b"restore_state", _) => {
                self.cfa_offset = self.remembered.pop().ok_or("this has no .cfi_remember_state before it")?
            }
            _ => {}
        }
        let cfa_offset = self.cfa_offset as u64;
        match (name, operands) {
            (b"def_cfa", &[register @ 0..=i64::MAX, _]) => rules.put(&[0x0c]).uleb(register as u64).uleb(cfa_offset),
            (b"def_cfa_offset" | b"adjust_cfa_offset", [_]) => rules.put(&[0x0e]).uleb(cfa_offset),
            (b"def_cfa_register", &[register @ 0..=i64::MAX]) => rules.put(&[0x0d]).uleb(register as u64),
            (b"llvm_def_aspace_cfa", &[register @ 0..=i64::MAX, _, space @ 0..=i64::MAX]) => {
                rules.put(&[0x30]).uleb(register as u64).uleb(cfa_offset).uleb(space as u64)
            }
            (b"offset" | b"rel_offset", &[register @ 0..=i64::MAX, offset]) => {
                match factored(if name == b"offset" { offset } else { offset.wrapping_sub(self.cfa_offset) })? {
                    offset @ ..0 => rules.put(&[0x11]).uleb(register as u64).sleb(offset),
                    offset if register < 64 => rules.put(&[0x80 | register as u8]).uleb(offset as u64),
                    offset => rules.put(&[0x05]).uleb(register as u64).uleb(offset as u64),
                }
            }
            (b"val_offset", &[register @ 0..=i64::MAX, offset @ 0..=i64::MAX]) => {
                rules.put(&[0x14]).uleb(register as u64).uleb(factored(offset)? as u64)
            }
            (b"val_offset", &[register @ 0..=i64::MAX, offset]) => {
                rules.put(&[0x15]).uleb(register as u64).sleb(factored(offset)?)
            }
            (b"register", &[register @ 0..=i64::MAX, other @ 0..=i64::MAX]) => {
                rules.put(&[0x09]).uleb(register as u64).uleb(other as u64)
            }
            (b"restore", &[register @ 0..64]) => rules.put(&[0xc0 | register as u8]),
            (b"restore", &[register @ 0..=i64::MAX]) => rules.put(&[0x06]).uleb(register as u64),
            (b"undefined", &[register @ 0..=i64::MAX]) => rules.put(&[0x07]).uleb(register as u64),
            (b"same_value", &[register @ 0..=i64::MAX]) => rules.put(&[0x08]).uleb(register as u64),
            (b"remember_state", []) => rules.put(&[0x0a]),
            (b"restore_state", []) => rules.put(&[0x0b]),
            (b"window_save", []) => rules.put(&[0x2d]),
            (b"escape", bytes) if bytes.iter().all(|byte| (-128..256).contains(byte)) => {
                rules.put(&bytes.iter().map(|&byte| byte as u8).collect::<Vec<_>>())
            }
            _ => return Err("these are not the operands that this directive takes"),
        };
        Ok(())
    }
}

/// The CIEs and FDEs of a section that ends at `start` so far.
fn write_records(frames: &[Frame], is_eh: bool, start: (u32, u64), dwarf_version: u8) -> Chunk {
    let (mut chunk, mut entries) = (Chunk::default(), HashMap::default());
    let pad = |chunk: &mut Chunk, to_address: bool| {
        let alignment = if to_address { ADDRESS_SIZE.into() } else { 4 };
        chunk.bytes.resize(chunk.bytes.len().next_multiple_of(alignment), 0);
    };
    for (index, frame) in frames.iter().enumerate() {
        let Common { return_column, is_signal } = frame.common;
        let entry = *entries.entry(frame.common).or_insert_with(|| {
            let entry = chunk.bytes.len();
            chunk.with_length(|chunk| {
                let version = if is_eh || dwarf_version == 2 { 1 } else { dwarf_version.min(4) };
                chunk.put(if is_eh { &[0; 4] } else { &[0xff; 4] }).put(&[version]);
                chunk.put(if is_eh { b"zR" } else { b"" }).text(if is_eh && is_signal { b"S" } else { b"" });
                chunk.put(if version >= 4 { &[ADDRESS_SIZE, 0] } else { &[] }).uleb(CODE_UNIT).sleb(DATA_UNIT);
                if version == 1 {
                    chunk.put(&[return_column as u8])
                } else {
                    chunk.uleb(return_column)
                };
                chunk.put(if is_eh { &[1, RELATIVE_POINTERS] } else { &[] });
                pad(chunk, !is_eh);
            });
            entry
        });
        chunk.with_length(|chunk| {
            let length = frame.reached - frame.start.1;
            if is_eh {
                chunk.put(&((chunk.bytes.len() - entry) as u32).to_le_bytes()).address(4, frame.start);
                chunk.addresses.last_mut().into_iter().for_each(|address| address.relative = true);
                chunk.put(&(length as u32).to_le_bytes()).put(&[0]);
            } else {
                chunk
                    .address(4, (start.0, start.1 + entry as u64))
                    .address(ADDRESS_SIZE, frame.start)
                    .put(&length.to_le_bytes());
            }
            chunk.put(&frame.rules.bytes);
            pad(chunk, !is_eh || index + 1 == frames.len());
        });
    }
    chunk
}
