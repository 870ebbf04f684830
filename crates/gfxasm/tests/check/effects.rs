//! `Instruction::effects`, against the operands that LLVM's machine IR shows.

use crate::compiled::{FAMILIES, compile};
use crate::target;
use gfxasm::assemble::{Assembler, Output};
use gfxasm::disassemble::container::CodeObject;
use gfxasm::isa::{Access, Effects, Flag, Part, RegisterFile, code, decode};
use std::collections::BTreeSet;

/// What is read, then what is written.
type Names = [BTreeSet<String>; 2];

fn effects_of(family: &str, line: &str) -> Effects {
    let code = Assembler::new(target(family)).assemble(line, Output::Raw).unwrap().bytes;
    decode(&target(family), &code).unwrap().effects()
}

#[test]
fn partly_written_destinations_say_which_part() {
    for (family, line, part) in [
        ("gfx900", "v_add_f16 v0, v1, v2", Part::Whole),
        ("gfx1030", "v_add_f16 v0, v1, v2", Part::Low),
        ("gfx1100", "v_add_f16 v0.h, v1.l, v2.l", Part::High),
        ("gfx900", "v_mad_u16 v0, v1, v2, v3 op_sel:[0,0,0,1]", Part::High),
        ("gfx900", "ds_read_u16_d16_hi v0, v1", Part::High),
        ("gfx900", "v_not_b32_sdwa v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE", Part::Merged),
        ("gfx900", "v_not_b32_sdwa v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_PAD", Part::Whole),
        ("gfx900", "v_not_b32 v0, v1 row_shl:1 bank_mask:3", Part::Merged),
        ("gfx942", "v_cvt_sr_fp8_f32 v0, v1, v2", Part::Merged),
    ] {
        assert_eq!(effects_of(family, line).registers()[0].part, part, "{line} on {family}");
    }
    assert_eq!(effects_of("gfx942", "v_fmac_f32 v0, v1, v2").registers()[0].access, Access::ReadWrite);
}

fn own_names(effects: &Effects) -> Names {
    let mut names = Names::default();
    for used in effects.registers() {
        for number in used.register.first..used.register.end() {
            let name = match (used.register.file, number & !1) {
                (RegisterFile::Vector, _) => format!("vgpr{number}"),
                (RegisterFile::Accumulator, _) => format!("agpr{number}"),
                (_, code::VCC) => "vcc".into(),
                (_, code::EXEC) => "exec".into(),
                (_, code::M0) => "m0".into(),
                _ if number < 102 => format!("sgpr{number}"),
                _ => continue,
            };
            names[0].extend((used.access != Access::Write).then(|| name.clone()));
            names[1].extend((used.access != Access::Read).then_some(name));
        }
    }
    for (flag, side, name) in [
        (Flag::ReadsScc, 0, "scc"),
        (Flag::WritesScc, 1, "scc"),
        (Flag::ReadsMode, 0, "mode"),
        (Flag::WritesMode, 1, "mode"),
    ] {
        names[side].extend(effects.has(flag).then(|| name.to_owned()));
    }
    names
}

/// The registers of a line of machine IR, less those that it lists only to keep them alive.
fn llvm_names(line: &str) -> Names {
    let line = line.split(" :: ").next().unwrap();
    let (results, operands) = line.split_once(" = ").unwrap_or(("", line));
    let mut names = Names::default();
    for (operand, is_result) in
        results.split(',').map(|text| (text, true)).chain(operands.split(',').map(|text| (text, false)))
    {
        let Some((words, register)) = operand.split_once('$') else { continue };
        let is_kept = |part: &&str| match part.strip_prefix("sgpr") {
            _ if ["vcc", "exec", "m0", "scc", "mode"].contains(part) => true,
            _ if words.contains("implicit") => false,
            Some(number) => number.parse().is_ok_and(|number: u16| number < 102),
            None => part.contains("gpr"),
        };
        let parts = register.split(['(', ' ']).next().unwrap().split('_').filter(is_kept);
        names[usize::from(is_result || words.contains("implicit-def"))].extend(parts.map(str::to_owned));
    }
    names
}

#[test]
#[ignore = "needs LLVM 22"]
fn effects_match_machine_ir() {
    let (mut compared, mut differences) = (0, BTreeSet::new());
    for family in FAMILIES {
        let output = compile(family, "-c -mllvm -print-after=branch-relaxation");
        let (text, object) = (String::from_utf8(output.stderr).unwrap(), CodeObject::parse(&output.stdout).unwrap());
        for function in object.functions(target(family), &object.kernels()) {
            let title = format!("# Machine code for function {}:", function.name.escape_ascii());
            let body = text.split_once(&title).unwrap().1.split_once("# End machine code").unwrap().0;
            // Only the VGPRs below 256 are named in an encoding.
            if body.contains("S_SET_VGPR_MSB") {
                continue;
            }
            let is_opcode = |word: &str| {
                ["S_", "V_", "DS_", "BUFFER_", "FLAT_", "GLOBAL_", "SCRATCH_", "SI_CALL"]
                    .iter()
                    .any(|start| word.starts_with(start))
            };
            let mut code = &object.sections[function.section].data[function.range.clone()];
            for line in body.lines().filter(|line| line.split(' ').any(is_opcode)) {
                let mut instruction =
                    decode(&function.target, code).unwrap_or_else(|_| panic!("{family}: no code for {line}"));
                // Padding and prefetches that only the printer adds.
                while instruction.mnemonic() == "s_nop" && !line.contains("S_NOP") {
                    code = &code[4..];
                    instruction = decode(&function.target, code).unwrap();
                }
                code = &code[instruction.bytes().len()..];
                let unit = instruction.mnemonic()[..2].to_uppercase();
                assert!(
                    line.contains(&format!(" {unit}")) || line.contains("SI_CALL"),
                    "{family}: {} is not {line}",
                    instruction.mnemonic()
                );
                let effects = instruction.effects();
                let (mut own, mut theirs) = (own_names(&effects), llvm_names(line));
                // LLVM ties a destination that is, or in another variant could be, partly kept.
                for names in [&mut own, &mut theirs] {
                    let tied = effects.registers().iter().all(|used| used.access != Access::ReadWrite);
                    names[0] = names[0]
                        .iter()
                        .filter(|name| !(tied && name.contains("gpr") && names[1].contains(*name)))
                        .cloned()
                        .collect();
                }
                compared += 1;
                for side in 0..2 {
                    for name in own[side].symmetric_difference(&theirs[side]) {
                        let who = if own[side].contains(name) { "gfxasm" } else { "LLVM" };
                        differences.insert(format!(
                            "{}: only {who} {} {}",
                            instruction.mnemonic(),
                            ["reads", "writes"][side],
                            name.trim_end_matches(char::is_numeric)
                        ));
                    }
                }
            }
        }
    }
    assert!(differences.is_empty() && compared > 40_000, "of {compared} instructions: {differences:#?}");
}
