//! Compares every form with LLVM 22, in both directions.
//!
//! `GFXASM_ROUNDS` sets the random lines for each form (default 2), and `GFXASM_SEED` their seed.

use crate::{assemble, cases, disassemble, llvm, target, text, words};
use gfxasm_isa::{Feature, Target};

/// What LLVM makes of a line.
pub struct Verdict {
    pub line: String,
    pub assembled: llvm::Answer,
    /// The text of those bytes. LLVM cannot disassemble gfx6 and gfx7.
    pub listed: Option<String>,
}

pub fn ask_llvm(name: &str, lines: Vec<String>) -> Vec<Verdict> {
    let assembled = llvm::assemble(name, &lines);
    let codes: Vec<Vec<u8>> = assembled.iter().flatten().map(|(_, code)| code.clone()).collect();
    let mut listed =
        if target(name).has(Feature::Gfx8) { llvm::disassemble(name, &codes) } else { Vec::new() }.into_iter();
    let verdict = |(line, assembled): (String, llvm::Answer)| {
        // A listing that does not give the same bytes back is no reference.
        let listed = assembled.as_ref().and_then(|(_, code)| listed.next()?.filter(|(_, recoded)| recoded == code));
        Verdict { line, assembled, listed: listed.map(|(text, _)| text) }
    };
    lines.into_iter().zip(assembled).map(verdict).collect()
}

/// How gfxasm departs from a verdict, if it does.
pub fn departure(target: &Target, verdict: &Verdict) -> Option<String> {
    let line = &verdict.line;
    match (assemble(target, line), &verdict.assembled) {
        (Err(_), None) => None,
        (Ok(_), None) => Some(format!("accepted: {line}")),
        (Err(error), Some(_)) => Some(format!("refused: {line}: {error}")),
        (Ok(ours), Some((_, code))) if ours.bytes() != code => {
            Some(format!("bytes: {line}: {} for {}", words(ours.bytes()), words(code)))
        }
        (Ok(ours), Some((echo, _))) if text(&ours) != *echo => {
            Some(format!("echo: {line}: {} for {echo}", text(&ours)))
        }
        (Ok(_), Some((_, code))) => {
            let (ours, theirs) = (disassemble(target, code), verdict.listed.as_ref()?);
            (ours.as_ref() != Some(theirs)).then(|| format!("listing: {line}: {ours:?} for {theirs}"))
        }
    }
}

/// The departures that have a row in `docs/llvm-differences.md`, as the words that such a report holds.
const DOCUMENTED: &[&[&str]] = &[
    &["refused:", "with compr each register"],
    &["refused:", "double is not exact"],
    &["refused:", "f8f6f4", "accumulator"],
    &["accepted: s_singleuse_vdst"],
    &["accepted: v_mov_b16"],
    &["accepted: v_swap_b16"],
    &["accepted:", "0.15915494"],
    &["accepted:", "16", "op_sel"],
    &["accepted: image_", "2D_MSAA_ARRAY"],
    &["accepted: v_dot4_f32_", "_e64_dpp"],
    &["accepted:", "_b96 ttmp"],
    &["accepted: tensor_"],
    &["accepted: global_atomic_", "_f", " a", "sc0"],
    &["accepted: v_ldexp_f16_sdwa"],
    &["accepted:", "_co_ci_u32_sdwa", "vcc_lo, vcc_lo"],
    &["refused: v_pk_", "ttmp"],
    &["gfx600 accepted: v_cvt_f32_f16_e64"],
    &["gfx700 accepted: v_cvt_f32_f16_e64"],
    &["bytes: global_atomic_", "_f64 a[", "sc1"],
    &["lit(0xffff)"],
    &["listing: v_cndmask_b32_dpp", "|"],
    &["listing: v_fmac_f16_e64_dpp"],
    &["gfx125", "accepted:", "v_dual_dot2acc_f32_f16"],
    &["accepted:", "f64", "(0x"],
    &["accepted:", "f64", "|0x"],
    &["accepted: image_gather4", "tfe", "d16"],
    &["echo: v_nop_sdwa"],
    &["echo: v_pk_fmac_f16_sdwa"],
    &["echo: s_delay_alu"],
    &["echo:", "TH_ATOMIC_0x"],
    &["gfx125", "v_dual_dot2acc_f32_bf16"],
];

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

#[test]
#[ignore = "needs LLVM 22"]
fn every_form_agrees_with_llvm() {
    let (mut departures, mut total) = (Vec::new(), 0);
    for name in cases::TARGETS {
        let (target, mut random) = (target(name), fastrand::Rng::with_seed(setting("GFXASM_SEED", 1)));
        let rounds =
            (0..=setting("GFXASM_ROUNDS", 2)).flat_map(|round| target.processor.forms().map(move |form| (round, form)));
        let lines: Vec<String> =
            rounds.filter_map(|(round, form)| cases::line(&target, form, round == 0, &mut random)).collect();
        total += lines.len();
        let verdicts = lines.chunks(4000).flat_map(|lines| ask_llvm(name, lines.to_vec()));
        departures.extend(verdicts.filter_map(|verdict| Some(format!("{name} {}", departure(&target, &verdict)?))));
    }
    let all = departures.len();
    departures.retain(|report| !DOCUMENTED.iter().any(|words| words.iter().all(|word| report.contains(word))));
    println!("{total} lines, {all} departures, {} of them undocumented", departures.len());
    assert!(total > 100_000 && departures.is_empty(), "{}", departures.join("\n"));
}
