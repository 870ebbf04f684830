//! Asks `llvm-mc-22` about many instructions in one run.

use std::io::Write;
use std::process::{Command, Stdio};

/// An instruction on every processor, which parts the answers.
const MARKER: (&str, u32) = ("s_movk_i32 s77, 0x7a7b", 0xb04d_7a7b);

/// Printed text and bytes, or `None` for a refusal or a crash.
pub type Answer = Option<(String, Vec<u8>)>;

pub fn assemble(target: &str, lines: &[String]) -> Vec<Answer> {
    ask(target, None, &lines.iter().map(|line| format!("{line}\n{}\n", MARKER.0)).collect::<Vec<_>>())
}

pub fn disassemble(target: &str, codes: &[Vec<u8>]) -> Vec<Answer> {
    let group =
        |code: &[u8]| format!("[{}]\n", code.iter().map(|byte| format!("{byte:#x}")).collect::<Vec<_>>().join(","));
    ask(
        target,
        Some("-disassemble"),
        &codes.iter().map(|code| group(code) + &group(&MARKER.1.to_le_bytes())).collect::<Vec<_>>(),
    )
}

/// Each input is two lines long. A batch that crashes LLVM is halved until the cause stands alone.
fn ask(target: &str, mode: Option<&str>, inputs: &[String]) -> Vec<Answer> {
    let (processor, attributes) = target.split_once(',').unwrap_or((target, ""));
    let mut child = Command::new("llvm-mc-22")
        .args(["-triple=amdgcn", "-show-encoding", &format!("-mcpu={processor}"), &format!("-mattr={attributes}")])
        .args(mode)
        .env("LLVM_DISABLE_SYMBOLIZATION", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("llvm-mc-22 should be installed");
    // It reads all of its input before it writes.
    child.stdin.take().unwrap().write_all(inputs.concat().as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    let encoded = stdout.lines().filter_map(|line| line.split_once("; encoding:")).map(|(text, code)| {
        let byte = |byte: &str| u8::from_str_radix(byte.trim_start_matches("0x"), 16).ok();
        (
            text.split_whitespace().collect::<Vec<_>>().join(" "),
            code.trim_matches([' ', '[', ']']).split(',').filter_map(byte).collect(),
        )
    });
    let encoded: Vec<(String, Vec<u8>)> = encoded.collect();
    let mut answers: Vec<Answer> =
        encoded.split(|(text, _)| text == MARKER.0).map(|group| group.first().cloned()).collect();
    answers.pop();
    if answers.len() != inputs.len() {
        let (first, second) = inputs.split_at(inputs.len() / 2);
        return if first.is_empty() {
            vec![None]
        } else {
            [ask(target, mode, first), ask(target, mode, second)].concat()
        };
    }
    // After some errors it prints the instruction all the same.
    for line in String::from_utf8_lossy(&output.stderr).lines().filter(|line| line.contains(": error:")) {
        if let Some(number) =
            line.strip_prefix("<stdin>:").and_then(|rest| rest.split(':').next()?.parse::<usize>().ok())
        {
            answers[(number - 1) / 2] = None;
        }
    }
    answers
}
