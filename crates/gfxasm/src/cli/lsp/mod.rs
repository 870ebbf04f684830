//! `gfxasm lsp`: the language server.

mod actions;
mod completion;
mod names;
mod problems;
mod text;
mod workspace;

use super::source::SourceOptions;
use super::{Failure, Outcome, TargetOptions};
use clap::Args;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};
use std::panic::{AssertUnwindSafe, catch_unwind};
use workspace::Workspace;

/// Serve an editor over the Language Server Protocol
#[derive(Args)]
#[command(mut_arg("mcpu", |flag| flag.help("The processor of files that name none, such as gfx942")))]
pub struct Lsp {
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    source: SourceOptions,
    /// Also note waits and nops that do more than is needed
    #[arg(long)]
    needless: bool,
    /// Leave out the findings of these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = crate::check::known_rule)]
    allow: Vec<&'static str>,
    /// Use standard input and output, as it always does; some editors pass this
    #[arg(long, hide = true)]
    stdio: bool,
}

struct Server {
    connection: Connection,
    workspace: Workspace,
    /// The editor asks for an action's edit only when the action is chosen.
    resolves_edits: bool,
}

type Refusal = (ErrorCode, String);

impl Lsp {
    pub fn run(self) -> Outcome {
        let workspace = Workspace::new(self.source.options(&self.target)?, self.needless, self.allow);
        let (connection, threads) = Connection::stdio();
        let served = Server::start(connection, workspace).and_then(Server::serve);
        // After a failure, the reader may still be waiting for input.
        served.and_then(|()| Ok(threads.join()?))
    }
}

impl Server {
    fn start(connection: Connection, workspace: Workspace) -> Outcome<Self> {
        const INCREMENTAL: u8 = 2;
        let (id, client) = connection.initialize_start().map_err(Failure::error)?;
        let capabilities = json!({
            "textDocumentSync": { "openClose": true, "change": INCREMENTAL, "save": true },
            "hoverProvider": true,
            "definitionProvider": true,
            "completionProvider": { "triggerCharacters": [".", ":"] },
            "codeActionProvider": { "codeActionKinds": [actions::QUICK_FIX, actions::FIX_ALL], "resolveProvider": true },
        });
        let about = json!({ "name": "gfxasm", "version": env!("CARGO_PKG_VERSION") });
        let answer = json!({ "capabilities": capabilities, "serverInfo": about });
        connection.initialize_finish(id, answer).map_err(Failure::error)?;
        let resolved = client["capabilities"]["textDocument"]["codeAction"]["resolveSupport"]["properties"].as_array();
        Ok(Self { connection, workspace, resolves_edits: resolved.is_some_and(|names| names.contains(&json!("edit"))) })
    }

    fn serve(mut self) -> Outcome {
        loop {
            // Typing that has queued up is taken in before anything is assembled.
            let message = match self.connection.receiver.try_recv() {
                Ok(message) => Some(message),
                Err(_) => self.publish().map(|()| self.connection.receiver.recv().ok())?,
            };
            match message {
                Some(Message::Request(request)) => {
                    if self.connection.handle_shutdown(&request).map_err(Failure::error)? {
                        return Ok(());
                    }
                    self.answer(request)?;
                }
                Some(Message::Notification(notice)) => self.take_notice(&notice)?,
                Some(Message::Response(_)) => {}
                None => return Err(Failure::error("the editor left, or sent a broken message, before a shutdown")),
            }
        }
    }

    fn send(&self, message: impl Into<Message>) -> Outcome {
        self.connection.sender.send(message.into()).map_err(|_| Failure::ClosedPipe)
    }

    fn send_diagnostics(&self, params: Value) -> Outcome {
        self.send(Notification { method: "textDocument/publishDiagnostics".into(), params })
    }

    fn publish(&mut self) -> Outcome {
        self.workspace.refresh();
        self.workspace.take_news().into_iter().try_for_each(|news| self.send_diagnostics(news))
    }

    fn take_notice(&mut self, Notification { method, params }: &Notification) -> Outcome {
        let document = &params["textDocument"];
        let (Some(uri), version) = (document["uri"].as_str(), &document["version"]) else { return Ok(()) };
        match &**method {
            "textDocument/didOpen" => self.workspace.open(uri, version, document["text"].as_str().unwrap_or_default()),
            "textDocument/didChange" => self.workspace.change(uri, version, &params["contentChanges"]),
            "textDocument/didSave" => self.workspace.saved(),
            "textDocument/didClose" => {
                self.workspace.close(uri);
                self.send_diagnostics(json!({ "uri": uri, "diagnostics": [] }))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> Outcome {
        let answer = catch_unwind(AssertUnwindSafe(|| self.result(&method, params)));
        self.send(match answer.unwrap_or_else(|_| Err((ErrorCode::InternalError, "a fault in gfxasm".into()))) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        })
    }

    fn result(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        let Some(request) = ["hover", "definition", "completion", "codeAction", "codeAction/resolve"]
            .into_iter()
            .find(|&known| known == method.trim_prefix("textDocument/"))
        else {
            return Err((ErrorCode::MethodNotFound, format!("gfxasm does not answer {method}")));
        };
        let uri = params["textDocument"]["uri"].as_str().or(params["data"]["uri"].as_str()).unwrap_or_default();
        // The names from before the last keystroke are good enough to complete.
        if request != "completion" || self.workspace.view(uri).is_none() {
            self.workspace.refresh();
        }
        let view = self.workspace.view(uri).ok_or_else(|| (ErrorCode::InvalidParams, format!("{uri} is not open")))?;
        let point = || {
            let point = view.document.text.point(&params["position"]);
            point.ok_or_else(|| (ErrorCode::InvalidParams, "the request has no position".to_owned()))
        };
        Ok(match request {
            "hover" => names::hover(&view, point()?).unwrap_or_default(),
            "definition" => names::definition(&view, point()?).unwrap_or_default(),
            "completion" => completion::complete(&view, point()?),
            "codeAction" => actions::offer(&view, &params, self.resolves_edits),
            _ => actions::resolve(&view, params.clone()).map_err(|cause| (ErrorCode::RequestFailed, cause))?,
        })
    }
}
