//! The open documents, each with what the assembler and the checker make of it.

use super::problems::{self, Problem};
use super::text::{Text, path_of, uri_of};
use crate::Target;
use crate::check::{Checks, Finding, check_assembly};
use gfxasm_asm::{Assembly, Diagnostic, Options, assemble};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

pub struct Document {
    pub uri: String,
    /// What the assembler calls it.
    pub name: String,
    /// The same for every way to reach its file.
    identity: PathBuf,
    pub version: Value,
    pub text: Text,
    /// Of it as a main file.
    analysis: Option<Analysis>,
    is_stale: bool,
    pub problems: Vec<Problem>,
    has_news: bool,
}

#[derive(Default)]
pub struct Analysis {
    pub options: Options,
    pub assembly: Assembly,
    pub findings: Vec<Finding>,
    /// Of each file in the source map.
    identities: Vec<PathBuf>,
}

/// A document as part of the main file that it belongs to.
pub struct View<'a> {
    workspace: &'a Workspace,
    pub document: &'a Document,
    pub analysis: &'a Analysis,
    /// Its place among the source map's files.
    pub file: u32,
}

pub struct Workspace {
    /// Its target is for files that name none.
    options: Options,
    needless: bool,
    allowed: Vec<&'static str>,
    documents: BTreeMap<String, Document>,
}

fn identity(name: &str) -> PathBuf {
    std::fs::canonicalize(name).unwrap_or_else(|_| name.into())
}

impl Workspace {
    pub fn new(options: Options, needless: bool, allowed: Vec<&'static str>) -> Self {
        Self { options: Options { source_map: true, ..options }, needless, allowed, documents: BTreeMap::new() }
    }

    pub fn open(&mut self, uri: &str, version: &Value, text: &str) {
        let name = path_of(uri).map_or(uri.to_owned(), |path| path.to_string_lossy().into_owned());
        let document = Document {
            uri: uri.into(),
            identity: identity(&name),
            name,
            version: version.clone(),
            text: Text::new(text.into()),
            analysis: None,
            is_stale: true,
            problems: Vec::new(),
            has_news: false,
        };
        self.documents.insert(uri.into(), document);
        self.touch(uri);
    }

    pub fn change(&mut self, uri: &str, version: &Value, changes: &Value) {
        if let Some(document) = self.documents.get_mut(uri) {
            changes.as_array().into_iter().flatten().for_each(|change| document.text.apply(change));
            document.version = version.clone();
        }
        self.touch(uri);
    }

    /// A file that could not be included may now exist.
    pub fn saved(&mut self) {
        for document in self.documents.values_mut() {
            document.identity = identity(&document.name);
            document.is_stale |= document.analysis.as_ref().is_some_and(|analysis| analysis.assembly.has_errors());
        }
    }

    pub fn close(&mut self, uri: &str) {
        self.touch(uri);
        // What it included now stands alone.
        let included = self.documents.remove(uri).and_then(|closed| closed.analysis).unwrap_or_default().identities;
        self.documents.values_mut().for_each(|document| document.is_stale |= included.contains(&document.identity));
    }

    fn touch(&mut self, uri: &str) {
        let Some(changed) = self.documents.get(uri).map(|document| document.identity.clone()) else { return };
        for document in self.documents.values_mut() {
            let includes = document.analysis.as_ref().is_some_and(|analysis| analysis.identities.contains(&changed));
            document.is_stale |= includes || document.identity == changed;
        }
    }

    /// Assembles and checks what has changed.
    pub fn refresh(&mut self) {
        let stale = Vec::from_iter(self.documents.values().filter(|each| each.is_stale).map(|each| each.uri.clone()));
        let mut affected = Vec::new();
        for uri in stale {
            let analysis = self.analyse(&self.documents[&uri]);
            let document = self.documents.get_mut(&uri).expect("it is open");
            affected.extend(analysis.identities.iter().cloned().chain([document.identity.clone()]));
            affected.extend(document.analysis.replace(analysis).into_iter().flat_map(|old| old.identities));
            document.is_stale = false;
        }
        let views = self.documents.values().filter(|each| affected.contains(&each.identity));
        let found = views.filter_map(|each| Some((each.uri.clone(), problems::find(&self.view(&each.uri)?))));
        for (uri, problems) in Vec::from_iter(found) {
            let document = self.documents.get_mut(&uri).expect("it is open");
            (document.problems, document.has_news) = (problems, true);
        }
    }

    /// The diagnostics that the editor has not been told.
    pub fn take_news(&mut self) -> Vec<Value> {
        let news = |document: &mut Document| {
            std::mem::take(&mut document.has_news).then(|| {
                let mut news = json!({ "uri": document.uri, "version": document.version });
                news["diagnostics"] = document.problems.iter().map(|problem| problem.shown.clone()).collect();
                news
            })
        };
        self.documents.values_mut().filter_map(news).collect()
    }

    fn analyse(&self, document: &Document) -> Analysis {
        let others = self.documents.values().filter(|other| other.uri != document.uri);
        let open_files = others.map(|other| (other.identity.clone(), other.text.as_str().as_bytes().into())).collect();
        let work = || {
            let mut options = Options { target: None, open_files, ..self.options.clone() };
            let mut assembly = assemble(&document.name, document.text.as_str().as_bytes(), &options);
            if assembly.target.is_none() && self.options.target.is_some() {
                options.target = self.options.target;
                assembly = assemble(&document.name, document.text.as_str().as_bytes(), &options);
            }
            let report = (!assembly.has_errors()).then(|| check_assembly(&assembly, self.checks())).transpose();
            let report = report.map_err(|error| assembly.diagnostics.push(*error)).ok().flatten();
            let identities = assembly.map.files.iter().map(|file| identity(&file.name)).collect();
            Analysis { options, assembly, findings: report.unwrap_or_default().findings, identities }
        };
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
            let diagnostics = vec![Diagnostic::error("a fault in gfxasm keeps this file from being checked")];
            Analysis { assembly: Assembly { diagnostics, ..Assembly::default() }, ..Analysis::default() }
        })
    }

    fn checks(&self) -> Checks<'_> {
        Checks { needless: self.needless, allowed: &self.allowed }
    }

    /// A document within the open file that includes it. Of several, that is the one with the most files.
    pub fn view(&self, uri: &str) -> Option<View<'_>> {
        let document = self.documents.get(uri)?;
        let own = document.analysis.as_ref()?;
        let others = self.documents.values().filter_map(|other| other.analysis.as_ref());
        let includers = others.filter(|other| other.identities.len() > own.identities.len()).filter_map(|analysis| {
            Some((analysis, analysis.identities.iter().position(|file| *file == document.identity)? as u32))
        });
        let (analysis, file) = includers.max_by_key(|(analysis, _)| analysis.identities.len()).unwrap_or((own, 0));
        Some(View { workspace: self, document, analysis, file })
    }
}

impl View<'_> {
    pub fn target(&self) -> Option<Target> {
        self.analysis.assembly.target.or(self.workspace.options.target)
    }

    pub fn checks(&self) -> Checks<'_> {
        self.workspace.checks()
    }

    /// The place among the source map's files of the one with this name.
    pub fn file_named(&self, name: &str) -> Option<u32> {
        self.analysis.assembly.map.files.iter().position(|file| *file.name == *name).map(|file| file as u32)
    }

    /// The editor's own URI if the file is open, as it may have been reached through a link.
    pub fn uri(&self, file: u32) -> String {
        let identity = &self.analysis.identities[file as usize];
        let open = self.workspace.documents.values().find(|document| document.identity == *identity);
        open.map_or_else(|| uri_of(identity), |document| document.uri.clone())
    }
}
