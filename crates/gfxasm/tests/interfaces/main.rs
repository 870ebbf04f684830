//! The library, the command line and the language server, on the vectors that Python and C are also tested with.

mod builder;
mod editor;
mod server;

use editor::Editor;
use gfxasm::assemble::{Input, Output};
use gfxasm::{Toolchain, instruction};
use serde_json::Value;
use std::io::Write;
use std::process::{Command, Stdio};

struct Vector {
    kind: &'static str,
    target: &'static str,
    attributes: &'static str,
    input: String,
    result: &'static str,
}

fn vectors() -> impl Iterator<Item = Vector> {
    include_str!("vectors.tsv").lines().filter(|line| !line.starts_with('#')).map(|line| {
        let [kind, target, attributes, input, result] = Vec::from_iter(line.split('\t'))[..] else { panic!("{line}") };
        let attributes = if attributes == "-" { "" } else { attributes };
        Vector { kind, target, attributes, input: input.replace("\\n", "\n"), result }
    })
}

fn bytes(hex: &str) -> Vec<u8> {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}

impl Vector {
    fn flags(&self) -> [String; 2] {
        [format!("--mcpu={}", self.target), format!("--mattr={}", self.attributes)]
    }

    fn assert_error(&self, place: String, message: &str) {
        let (expected, part) = self.result.split_once(' ').unwrap();
        assert!(place == expected && message.contains(part), "{}: {place} {message}", self.input);
    }
}

fn run(words: &[&str], flags: &[String], input: &[u8]) -> Vec<u8> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gfxasm"));
    let mut child = command.args(words).args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap().stdout
}

#[test]
fn the_library_agrees_with_the_vectors() {
    for vector in vectors() {
        let toolchain = Toolchain::new(Some(vector.target), vector.attributes).unwrap();
        let (target, source) = (toolchain.target().unwrap(), vector.input.as_bytes());
        let assembled = toolchain.assemble(&[Input { name: "a.s", bytes: source }], Output::Raw);
        match vector.kind {
            "source" => assert_eq!(assembled.unwrap().bytes, bytes(vector.result)),
            "both" => {
                let code = bytes(vector.result);
                assert_eq!(assembled.unwrap().bytes, code);
                assert_eq!(instruction::parse(&target, &vector.input).unwrap().bytes(), code);
                assert_eq!(instruction::text(&instruction::decode(&target, &code).unwrap()), vector.input);
            }
            "data" => {
                let mut text = Vec::new();
                instruction::steps(&target, &bytes(&vector.input)).for_each(|step| step.print(&mut text));
                assert_eq!(String::from_utf8(text).unwrap(), vector.result);
            }
            "error" => {
                let error = &assembled.unwrap_err().diagnostics[0];
                let place = error.place.as_ref().unwrap();
                vector.assert_error(format!("{}:{}", place.line, place.column()), &error.message);
            }
            _ => {
                let found = toolchain.check("a.s", source, Default::default()).unwrap().into_iter();
                let found = found.map(|(_, each)| format!("{} {}", each.diagnostic.place.unwrap().line, each.rule.id));
                assert_eq!(Vec::from_iter(found), [vector.result]);
            }
        }
    }
}

#[test]
fn the_command_line_agrees_with_the_vectors() {
    for vector in vectors() {
        let (flags, source) = (vector.flags(), vector.input.as_bytes());
        let list = |code: &[u8]| run(&["dis", "--raw", "-"], &flags, code);
        let assemble = |text: &[u8]| run(&["as", "--raw", "-", "-o", "-"], &flags, text);
        let checked =
            || serde_json::from_slice::<Value>(&run(&["check", "--format=json", "-"], &flags, source)).unwrap();
        match vector.kind {
            "source" => assert_eq!(assemble(source), bytes(vector.result)),
            "both" => {
                assert_eq!(assemble(source), bytes(vector.result));
                assert!(list(&bytes(vector.result)).ends_with(format!("\t{}\n", vector.input).as_bytes()));
            }
            "data" => assert_eq!(assemble(&list(&bytes(&vector.input))), bytes(&vector.input)),
            "error" => {
                let error = checked();
                vector.assert_error(format!("{}:{}", error["line"], error["column"]), &error["message"].to_string());
            }
            _ => assert_eq!(format!("{} {}", checked()["line"], checked()["rule"].as_str().unwrap()), vector.result),
        }
    }
}

#[test]
fn the_server_agrees_with_the_vectors() {
    for vector in vectors().filter(|vector| vector.kind != "data") {
        let mut editor = Editor::start(&vector.flags(), true);
        let problems = editor.open("untitled:a", &vector.input);
        let start = |key: &str| problems[0]["range"]["start"][key].as_u64().unwrap() + 1;
        match vector.kind {
            "error" => {
                let place = format!("{}:{}", start("line"), start("character"));
                vector.assert_error(place, &problems[0]["message"].to_string());
            }
            "finding" => {
                assert_eq!(format!("{} {}", start("line"), problems[0]["code"].as_str().unwrap()), vector.result)
            }
            _ => assert_eq!(problems, [Value::Null; 0], "{}", vector.input),
        }
        if vector.kind == "both" {
            assert!(editor.hover("untitled:a", 0, 0).contains(&vector.input), "{}", vector.input);
        }
    }
}

#[test]
fn help_describes_each_command() {
    let help = String::from_utf8(run(&["--help"], &[], b"")).unwrap();
    assert!(help.contains("Assemble sources") && help.contains("Serve an editor"), "{help}");
}

#[test]
fn completions_know_the_commands_and_the_processors() {
    for shell in ["bash", "zsh", "fish"] {
        let script = String::from_utf8(run(&["completions", shell], &[], b"")).unwrap();
        assert!(["extract", "needless", "gfx1201"].iter().all(|word| script.contains(word)), "{shell}");
    }
}
