//! A client of the language server.

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::io::BufReader;
use std::process::{Child, ChildStdout, Command, Stdio};

pub struct Editor {
    server: Child,
    answers: BufReader<ChildStdout>,
    version: i32,
}

pub fn position(line: u32, character: u32) -> Value {
    json!({ "line": line, "character": character })
}

impl Editor {
    pub fn start(flags: &[String], resolves_edits: bool) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gfxasm"));
        let mut server = command.arg("lsp").args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut editor = Self { answers: BufReader::new(server.stdout.take().unwrap()), server, version: 0 };
        let support = json!({ "resolveSupport": { "properties": if resolves_edits { vec!["edit"] } else { vec![] } } });
        editor.ask("initialize", json!({ "capabilities": { "textDocument": { "codeAction": support } } })).unwrap();
        editor.tell("initialized", json!({}));
        editor
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn receive(&mut self) -> Message {
        Message::read(&mut self.answers).unwrap().expect("the server is running")
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params));
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.send(Request::new(1.into(), method.into(), params));
        loop {
            if let Message::Response(response) = self.receive() {
                return response.response_result.map_err(|error| error.message);
            }
        }
    }

    /// Waits for the next diagnostics of each of these.
    pub fn problems<const N: usize>(&mut self, uris: [&str; N]) -> [Vec<Value>; N] {
        let mut found = HashMap::new();
        while !uris.iter().all(|&uri| found.contains_key(uri)) {
            if let Message::Notification(Notification { params, .. }) = self.receive() {
                found.insert(
                    params["uri"].as_str().unwrap().to_owned(),
                    params["diagnostics"].as_array().unwrap().clone(),
                );
            }
        }
        uris.map(|uri| found[uri].clone())
    }

    pub fn start_opening(&mut self, uri: &str, text: &str) {
        self.tell("textDocument/didOpen", json!({ "textDocument": { "uri": uri, "version": 0, "text": text } }));
    }

    pub fn open(&mut self, uri: &str, text: &str) -> Vec<Value> {
        self.start_opening(uri, text);
        self.problems([uri]).concat()
    }

    pub fn change(&mut self, uri: &str, range: &Value, text: &Value) {
        self.version += 1;
        let document = json!({ "uri": uri, "version": self.version });
        let changes = json!([{ "range": range, "text": text }]);
        self.tell("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    }

    pub fn at(&mut self, request: &str, uri: &str, line: u32, character: u32) -> Value {
        let params = json!({ "textDocument": { "uri": uri }, "position": position(line, character) });
        self.ask(&format!("textDocument/{request}"), params).unwrap()
    }

    pub fn hover(&mut self, uri: &str, line: u32, character: u32) -> String {
        self.at("hover", uri, line, character)["contents"]["value"].as_str().unwrap_or_default().into()
    }

    pub fn completions(&mut self, uri: &str, line: u32, character: u32) -> Vec<String> {
        let list = self.at("completion", uri, line, character);
        list["items"].as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().into()).collect()
    }

    pub fn actions(&mut self, uri: &str, line: u32) -> Vec<Value> {
        let range = json!({ "start": position(line, 0), "end": position(line, 0) });
        let params = json!({ "textDocument": { "uri": uri }, "range": range, "context": { "diagnostics": [] } });
        self.ask("textDocument/codeAction", params).unwrap().as_array().unwrap().clone()
    }

    /// Makes an action's edit, and returns its text and the problems that are left.
    pub fn apply(&mut self, uri: &str, action: &Value) -> (String, Vec<Value>) {
        let resolved = if action["edit"].is_null() {
            self.ask("codeAction/resolve", action.clone()).unwrap()
        } else {
            action.clone()
        };
        let edit = &resolved["edit"]["changes"][uri][0];
        self.change(uri, &edit["range"], &edit["newText"]);
        (edit["newText"].as_str().unwrap().into(), self.problems([uri]).concat())
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let _ = (self.server.kill(), self.server.wait());
            return;
        }
        self.ask("shutdown", Value::Null).unwrap();
        self.tell("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}
