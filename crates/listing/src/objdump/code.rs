//! The disassembly.

use super::symbols::{self, Named};
use super::{Options, as_llvm, tables};
use crate::Lister;
use crate::cache::{Context, LineCache};
use crate::plan::may_use_pc;
use crate::text::{OneLine, Words, lower, pad, put, upper_hex_words};
use crate::workers::{JOB_SIZE, Worker, jobs};
use gfxasm_container::{CodeObject, LEGACY_KERNEL, Location, Relocation, Section, elf};
use gfxasm_isa::{Feature, Instruction, Target, decode};
use gfxasm_object::descriptor::Descriptor;
use gfxasm_syntax::{Names, print};
use std::io::{self, Write};
use std::ops::Range;

const COMMENT_COLUMN: usize = 60;
const LEGACY_HEADER_SIZE: usize = 256;
/// A longer function is cut into several jobs, which takes a pass over it to find where its lines start.
const LONGEST_JOB: usize = 16 * JOB_SIZE;

/// The bytes from one symbol to the next, or a part of them.
#[derive(Clone)]
struct Stretch<'a> {
    section: usize,
    opens_section: bool,
    symbol: Option<&'a Named<'a>>,
    /// No other symbol has that one's address.
    is_only_symbol: bool,
    is_data: bool,
    range: Range<usize>,
    /// Where the symbol's bytes end, and so a run of zeros.
    limit: usize,
    /// The last `s_set_vgpr_msb` before it.
    high_bits: u8,
}

struct Dump<'a> {
    object: &'a CodeObject<'a>,
    target: &'a Target,
    options: &'a Options,
    symbols: &'a [Vec<Named<'a>>],
}

impl Lister {
    pub(super) fn disassembly(
        &mut self,
        object: &CodeObject<'_>,
        target: &Target,
        options: &Options,
        out: &mut (dyn Write + Send),
    ) -> io::Result<Vec<usize>> {
        let is_wanted = |section: &Section<'_>| {
            let by_kind =
                options.disassemble_all || !options.only_sections.is_empty() || section.has(elf::SHF_EXECINSTR);
            by_kind && options.shows(section) && section.size != 0
        };
        let mut symbols = symbols::by_section(object);
        for (section, symbols) in object.sections.iter().zip(&mut symbols).filter(|(section, _)| is_wanted(section)) {
            if options.symbolize_operands {
                symbols::add_labels(symbols, target, section.data, section.address);
            }
            if symbols.first().is_none_or(|first| first.address != section.address) {
                let kind = if section.has(elf::SHF_EXECINSTR) { elf::STT_FUNC } else { elf::STT_OBJECT };
                let before = symbols.partition_point(|symbol| symbol.address < section.address);
                symbols.insert(before, Named { address: section.address, name: section.name.into(), kind });
            }
        }
        let dump = Dump { object, target, options, symbols: &symbols };
        let (mut stretches, mut found) = (Vec::new(), Vec::new());
        for index in (0..object.sections.len()).filter(|&index| is_wanted(&object.sections[index])) {
            dump.add_stretches(index, &mut stretches, &mut found);
        }
        let size = stretches.iter().filter(|stretch| !stretch.is_data).map(|stretch| stretch.range.len()).sum();
        let render = |Worker { out, lines, .. }: &mut Worker, job: &&[Stretch<'_>]| {
            let cache = lines.of(Context { target: *target, exact: false }, size);
            job.iter().for_each(|stretch| dump.stretch(stretch, cache, out));
        };
        let factor = self.job_factor(stretches.iter().map(|stretch| stretch.range.len()).sum());
        self.write(&jobs(&stretches, |stretch| stretch.range.len() / factor), render, out)?;
        Ok(found)
    }
}

/// How many zero bytes at the start of `code` are shown as `...`.
#[inline]
fn skipped_zeros(code: &[u8]) -> usize {
    if code.first_chunk() == Some(&[0; 8]) { code.iter().take_while(|&&byte| byte == 0).count() & !3 } else { 0 }
}

/// The operand of `s_set_vgpr_msb` that is in force after an instruction. LLVM forgets it where a block ends.
#[inline]
fn high_bits_after(instruction: Option<&Instruction>, before: u8) -> u8 {
    let Some(instruction) = instruction.filter(|found| found.target().has(Feature::Gfx125)) else { return 0 };
    match instruction.mnemonic() {
        "s_set_vgpr_msb" => instruction.bytes()[0],
        "s_call_i64" => before,
        "s_set_pc_i64" | "s_add_pc_i64" | "s_endpgm" | "s_endpgm_saved" => 0,
        _ if instruction.branch_offset().is_some() => 0,
        _ => before,
    }
}

/// Lists instructions in a range, for as long as they are like earlier ones. Returns where it has stopped.
#[inline(never)]
fn known_instructions(section: &Section<'_>, range: (usize, usize), cache: &mut LineCache, out: &mut Vec<u8>) -> usize {
    const COMMENT: &[u8; 48] = b"// 000000000000: 00000000 00000000 00000000     ";
    let start = section.address as u32;
    cache.stencils.print_run(section.data, range, out, |line, length, code, at, size| {
        line[length..][..64].fill(b' ');
        let column = length.max(COMMENT_COLUMN);
        let comment = &mut line[column..][..COMMENT.len()];
        comment.copy_from_slice(COMMENT);
        let word = |index: usize| u32::from_le_bytes(code.as_chunks().0[index]);
        let digits = upper_hex_words([start.wrapping_add(at as u32), word(0), word(1), word(2)]);
        for (place, digits) in [7, 17, 26, 35].into_iter().zip(digits) {
            comment[place..][..8].copy_from_slice(&digits);
        }
        let end = 16 + size / 4 % 4 * 9;
        comment[end] = b'\n';
        (code[..8] != [0; 8]).then_some(column + end + 1)
    })
}

impl<'a> Dump<'a> {
    fn add_stretches(&self, index: usize, stretches: &mut Vec<Stretch<'a>>, found: &mut Vec<usize>) {
        let (section, options, first) = (&self.object.sections[index], self.options, stretches.len());
        let offset = |symbol: &Named<'_>| symbol.address.wrapping_sub(section.address);
        let mut groups = self.symbols[index].chunk_by(|a, b| a.address == b.address).peekable();
        while let Some(group) = groups.next() {
            let (start, end) = (offset(&group[0]), groups.peek().map_or(u64::MAX, |next| offset(&next[0])));
            let is_code = |symbol: &&Named<'_>| !matches!(symbol.kind, elf::STT_OBJECT | elf::STT_COMMON);
            let code_symbol = group.iter().rev().find(is_code);
            let mut shown = Vec::from_iter(code_symbol.or(group.last()));
            if !options.only_symbols.is_empty() {
                found.extend(group.iter().filter_map(|symbol| options.selects(&symbol.name)));
                shown = group.iter().filter(|symbol| options.selects(&symbol.name).is_some()).collect();
            }
            let Some((&symbol, others)) = shown.split_last().filter(|_| start < section.size) else { continue };
            let range =
                (start as usize).min(section.data.len())..(end.min(section.size) as usize).min(section.data.len());
            let is_data = code_symbol.is_none() && !options.disassemble_all;
            let (limit, symbol) = (range.end, Some(symbol));
            let whole = Stretch {
                section: index,
                opens_section: false,
                symbol,
                is_only_symbol: group.len() == 1,
                is_data,
                range,
                limit,
                high_bits: 0,
            };
            let title = |&other| Stretch { symbol: Some(other), range: whole.range.start..whole.range.start, ..whole };
            stretches.extend(others.iter().map(title));
            self.split(whole, stretches);
        }
        if let Some(first) = stretches.get_mut(first) {
            first.opens_section = true;
        }
    }

    fn split(&self, mut rest: Stretch<'a>, stretches: &mut Vec<Stretch<'a>>) {
        let data = self.object.sections[rest.section].data;
        let (mut at, mut high_bits) = (rest.range.start + self.header_size(&rest), 0);
        while !rest.is_data && rest.range.len() > LONGEST_JOB && at < rest.limit {
            if at >= rest.range.start + JOB_SIZE {
                stretches.push(Stretch { range: rest.range.start..at, ..rest });
                rest = Stretch { symbol: None, range: at..rest.limit, high_bits, ..rest };
            }
            at += match self.zeros(data, at, &rest, self.relocations(rest.section, at)) {
                0 => {
                    let decoded = decode(self.target, &data[at..]);
                    let instruction = as_llvm(&decoded);
                    high_bits = high_bits_after(instruction, high_bits);
                    instruction.map_or(4, |instruction| instruction.bytes().len())
                }
                zeros => zeros,
            };
        }
        stretches.push(rest);
    }

    /// The bytes at a symbol that are a structure rather than code.
    fn header_size(&self, stretch: &Stretch<'_>) -> usize {
        match stretch.symbol {
            Some(symbol) if symbol.kind == LEGACY_KERNEL => LEGACY_HEADER_SIZE.min(stretch.range.len()),
            Some(symbol)
                if symbol.kind == elf::STT_OBJECT && symbol.name.ends_with(b".kd") && stretch.range.len() >= 64 =>
            {
                64
            }
            _ => 0,
        }
    }

    #[inline]
    fn relocations(&self, section: usize, at: usize) -> &'a [Relocation] {
        if self.options.relocations {
            self.object.relocations_from(Location { section, offset: at as u64 })
        } else {
            &[]
        }
    }

    #[inline]
    fn zeros(&self, data: &[u8], at: usize, stretch: &Stretch<'_>, relocations: &[Relocation]) -> usize {
        let limit = relocations.first().map_or(stretch.limit, |next| stretch.limit.min(next.at.offset as usize));
        if self.options.disassemble_zeros { 0 } else { skipped_zeros(&data[at..limit]) }
    }

    fn stretch(&self, stretch: &Stretch<'_>, cache: &mut LineCache, out: &mut Vec<u8>) {
        let section = &self.object.sections[stretch.section];
        if stretch.opens_section {
            put!(out, "\nDisassembly of section ", OneLine(section.name), ":\n");
        }
        let start = stretch.range.start + self.header_size(stretch);
        if let Some(symbol) = stretch.symbol {
            self.title(symbol, &section.data[stretch.range.start..start], out);
        }
        if section.data.is_empty() {
            put!(out, "...\n");
        } else if stretch.is_data {
            for (offset, line) in (start as u64..).step_by(8).zip(section.data[start..stretch.range.end].chunks(8)) {
                put!(out, format!("{:8x}:", section.address.wrapping_add(offset)).as_str());
                let column = out.len();
                line.iter().for_each(|&byte| put!(out, " ", lower(byte.into(), 2)));
                pad(out, column, 33);
                tables::printable(line, out);
            }
        } else {
            self.instructions(stretch, start, cache, out);
        }
    }

    fn title(&self, symbol: &Named<'_>, header: &[u8], out: &mut Vec<u8>) {
        put!(out, "\n");
        if !self.options.no_leading_address {
            put!(out, lower(symbol.address, 16), " ");
        }
        put!(out, "<");
        self.options.name(&symbol.name, out);
        put!(out, ">:\n");
        if symbol.kind == LEGACY_KERNEL {
            put!(out, "; error decoding ", OneLine(&symbol.name), ": code object v2 is not supported\n");
            put!(out, "; decoding failed region as bytes\n");
            header.iter().for_each(|&byte| put!(out, "\t.byte\t 0x", crate::text::upper(byte.into(), 1), "\n"));
        } else if let (Ok(bytes), Some(kernel)) = (header.try_into(), symbol.name.strip_suffix(b".kd")) {
            put!(out, ".amdhsa_kernel ", OneLine(kernel), "\n");
            Descriptor(bytes).write_fields(self.target, self.object.header.version().unwrap_or(6), out);
            put!(out, ".end_amdhsa_kernel\n");
        }
    }

    fn instructions(&self, stretch: &Stretch<'_>, mut at: usize, cache: &mut LineCache, out: &mut Vec<u8>) {
        let section = &self.object.sections[stretch.section];
        let (mut relocations, mut high_bits) = (self.relocations(stretch.section, at), stretch.high_bits);
        let has_short_addresses = section.address.checked_add(section.size).is_some_and(|end| end >> 32 == 0);
        while at < stretch.range.end {
            if has_short_addresses && high_bits == 0 {
                let end = relocations
                    .first()
                    .map_or(stretch.range.end, |next| stretch.range.end.min(next.at.offset as usize));
                at = known_instructions(section, (at, end), cache, out);
                if at == stretch.range.end {
                    break;
                }
            }
            let (code, address) = (&section.data[at..], section.address.wrapping_add(at as u64));
            let zeros = self.zeros(section.data, at, stretch, relocations);
            if zeros != 0 {
                put!(out, "\t\t...\n");
                at += zeros;
                continue;
            }
            at += self.line(stretch, code, address, &mut high_bits, cache, out);
            while let Some((next, rest)) = relocations.split_first().filter(|(next, _)| next.at.offset < at as u64) {
                relocations = rest;
                self.relocation(section, next, out);
            }
        }
    }

    fn relocation(&self, section: &Section<'_>, relocation: &Relocation, out: &mut Vec<u8>) {
        if tables::is_static(self.object, relocation) {
            put!(out, "\t\t");
            if !self.options.no_leading_address {
                put!(out, lower(section.address.wrapping_add(relocation.at.offset), 16), ":  ");
            }
            put!(out, tables::kind_name(relocation), "\t");
            tables::value(self.object, relocation, self.options, out);
        }
    }

    /// Returns how many bytes the line shows.
    fn line(
        &self,
        stretch: &Stretch<'_>,
        code: &[u8],
        address: u64,
        high_bits: &mut u8,
        cache: &mut LineCache,
        out: &mut Vec<u8>,
    ) -> usize {
        let (start, section) = (out.len(), stretch.section);
        let decoded = decode(self.target, code);
        let instruction = as_llvm(&decoded);
        let bytes = &code[..instruction.map_or(code.len().min(4), |instruction| instruction.bytes().len())];
        let branch = instruction.filter(|_| may_use_pc(code)).and_then(Instruction::branch_offset);
        let goal = branch.map(|distance| address.wrapping_add(bytes.len() as u64).wrapping_add_signed(distance));
        // Most branches stay after their own symbol, where no search is needed.
        let own = stretch.symbol.filter(|symbol| {
            let end = self.object.sections[section].address.wrapping_add(stretch.limit as u64);
            stretch.is_only_symbol && goal.is_some_and(|goal| symbol.address < goal && goal < end)
        });
        let label = goal.filter(|_| own.is_none()).and_then(|goal| symbols::label_at(&self.symbols[section], goal));
        match (instruction, bytes.first_chunk()) {
            (Some(instruction), _) => {
                let mut name = Vec::new();
                label.inspect(|label| put!(&mut name, crate::plan::Spelling::for_display(label)));
                put!(out, "\t");
                print(
                    self.target,
                    instruction,
                    Names { branch: label.map(|_| &name[..]), literal: None, vgpr_msb: *high_bits },
                    out,
                );
            }
            (None, Some(word)) => put!(out, "\t.long 0x", lower(u32::from_le_bytes(*word).into(), 8)),
            (None, None) => {
                let leads = ["\t.byte 0x", ", 0x", ", 0x"];
                leads.iter().zip(bytes).for_each(|(lead, &byte)| put!(out, lead, lower(byte.into(), 2)));
            }
        }
        pad(out, start, COMMENT_COLUMN);
        put!(out, "// ", crate::text::upper(address, 12), ":", Words(bytes));
        let is_call = || instruction.is_some_and(|instruction| instruction.mnemonic().starts_with("s_call"));
        if let Some(goal) = goal.filter(|_| label.is_none() && !is_call())
            && let Some(symbol) = own.or_else(|| self.nearest(section, goal))
        {
            put!(out, " <");
            self.options.name(&symbol.name, out);
            if goal != symbol.address {
                put!(out, "+0x", lower(goal - symbol.address, 1));
            }
            put!(out, ">");
        }
        put!(out, "\n");
        *high_bits = high_bits_after(instruction, *high_bits);
        // Another operand of `s_set_vgpr_msb` would matter to later lines.
        if let Some(instruction) = instruction.filter(|found| goal.is_none() && found.mnemonic() != "s_set_vgpr_msb") {
            cache.stencils.learn(instruction);
        }
        bytes.len()
    }

    fn nearest(&self, section: usize, address: u64) -> Option<&'a Named<'a>> {
        let section = self.object.locate(address).map_or(section, |at| at.section);
        symbols::nearest(&self.symbols[section], address)
    }
}
