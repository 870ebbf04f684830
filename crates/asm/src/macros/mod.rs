//! Macros and repeats.

mod arguments;
mod body;
mod repeat;
mod template;

pub use template::Replay;

use crate::assembler::{Assembler, Outcome, expect_end};
use crate::reader::Reader;
use crate::strings::{self, show};
use crate::{CallKind, Definition, DefinitionKind, limits};
use arguments::Arguments;
use body::Body;
use foldhash::HashMap;
use gfxasm_syntax::{Cursor, Error};
use std::cell::{Cell, OnceCell};
use std::{ops::Range, rc::Rc, sync::Arc};
use template::Template;

pub struct Parameter {
    name: Box<[u8]>,
    default: Box<[u8]>,
    required: bool,
    /// It takes the rest of the line.
    vararg: bool,
}

pub struct Macro {
    name: Arc<str>,
    parameters: Vec<Parameter>,
    body: Body,
    /// Where the arguments go, without and with `.altmacro`.
    templates: [OnceCell<Template>; 2],
    calls: Cell<u64>,
}

#[derive(Default)]
pub struct Macros {
    by_name: HashMap<Box<[u8]>, Rc<Macro>>,
    /// A bit for the [`sign`] of each name that a macro has had, which rules out most statements at once.
    signs: [u64; 16],
    /// `.altmacro` is on.
    pub alternate: bool,
    /// The value of `\@`.
    calls: u64,
    spare_arguments: Vec<Arguments>,
    pub spare_buffers: Vec<Vec<u8>>,
}

#[inline(always)]
fn sign(name: &[u8]) -> (usize, u64) {
    let byte = |at: usize| name.get(at).copied().unwrap_or(0);
    (name.len() % 16, 1 << (byte(1).wrapping_add(byte(name.len().wrapping_sub(1)) << 1) % 64))
}

impl Macros {
    #[inline(always)]
    pub fn find(&self, name: &[u8]) -> Option<Rc<Macro>> {
        let (word, bit) = sign(name);
        if self.signs[word] & bit == 0 { None } else { self.by_name.get(name).cloned() }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.values().map(|definition| &*definition.name)
    }
}

impl Assembler<'_> {
    /// `.macro`
    pub fn define_macro(&mut self, span: Range<usize>, cursor: &mut Cursor<'_>, reader: &mut Reader<'_>) -> Outcome {
        // The body is passed over even if the first line is wrong.
        let body = self.collect_body(reader, body::MACRO, span)?;
        let start = cursor.at;
        let name = strings::name(cursor)?;
        if self.macros.by_name.contains_key(&*name) {
            let error = Error::new(start..cursor.at, format!("the macro {} is already defined", show(&name)));
            return Err(error.with_help("remove the earlier one with .purgem"));
        }
        let parameters = self.parameters(cursor)?;
        if self.options.source_map {
            let names = parameters.iter().map(|parameter| String::from_utf8_lossy(&parameter.name).into()).collect();
            let (position, kind) = (self.kept_position(), DefinitionKind::Macro { parameters: names });
            self.map.definitions.push(Definition { name: name.to_vec(), position, kind });
        }
        self.other_memory += body.memory() + 2 * cursor.text.len();
        let (templates, calls) = Default::default();
        let definition = Macro { name: String::from_utf8_lossy(&name).into(), parameters, body, templates, calls };
        let (word, bit) = sign(&name);
        self.macros.signs[word] |= bit;
        self.macros.by_name.insert(name.into(), Rc::new(definition));
        // It may have the name of an instruction.
        self.forget_instructions();
        Ok(())
    }

    fn parameters(&mut self, cursor: &mut Cursor<'_>) -> Result<Vec<Parameter>, Error> {
        let mut parameters: Vec<Parameter> = Vec::new();
        loop {
            cursor.eat(b',');
            if cursor.at_end() {
                return Ok(parameters);
            }
            let start = cursor.at;
            let name = strings::name(cursor)?;
            let fail = |message: String| Err(Error::new(start..start + name.len(), message));
            if parameters.iter().any(|earlier| *earlier.name == *name) {
                return fail(format!("the parameter {} is repeated", show(&name)));
            } else if parameters.last().is_some_and(|last| last.vararg) {
                return fail("no parameter can follow one that is :vararg".into());
            } else if parameters.len() >= limits::PARAMETERS {
                return fail(format!("a macro can have at most {} parameters", limits::PARAMETERS));
            }
            let (required, vararg) = match cursor.eat(b':').then(|| cursor.name()) {
                None => (false, false),
                Some(b"req") => (true, false),
                Some(b"vararg") => (false, true),
                Some(_) => return fail("a parameter can only be marked :req or :vararg".into()),
            };
            let mut default = Vec::new();
            if cursor.eat(b'=') {
                arguments::read_plain(cursor, vararg, &mut default)?;
            }
            parameters.push(Parameter { name: name.into(), default: default.into(), required, vararg });
        }
    }

    /// `.purgem`
    pub fn remove_macro(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let start = cursor.at;
        let name = strings::name(cursor)?;
        let unknown = || Error::new(start..cursor.at, format!("there is no macro {}", show(&name)));
        self.other_memory -= self.macros.by_name.remove(&*name).ok_or_else(unknown)?.body.memory();
        Ok(())
    }

    /// `.exitm`
    pub fn exit_macro(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        expect_end(cursor)?;
        self.exiting = self.map.calls_to(self.position).any(|call| call.kind != CallKind::Include);
        if self.exiting { Ok(()) } else { Err(Error::new(0..cursor.at, "this is not within a macro")) }
    }

    pub fn call_macro(&mut self, definition: &Macro, span: Range<usize>, cursor: &mut Cursor<'_>) -> Outcome {
        let mut arguments = self.macros.spare_arguments.pop().unwrap_or_default();
        self.bind_arguments(definition, span.clone(), cursor, &mut arguments)?;
        let (body, alternate) = (&definition.body, self.macros.alternate);
        let template = definition.templates[usize::from(alternate)].get_or_init(|| {
            let names: Vec<_> = definition.parameters.iter().map(|parameter| &*parameter.name).collect();
            Template::new(body, &names, alternate, true)
        });
        if template.counts {
            arguments.set_counters(self.macros.calls, definition.calls.get());
        }
        self.macros.calls += 1;
        definition.calls.set(definition.calls.get() + 1);
        let read = |assembler: &mut Self| assembler.read(&mut Reader::Body(Replay::new(body, template, &arguments)));
        self.nested(CallKind::Macro, Some(definition.name.clone()), body.file, span, read)?;
        self.macros.spare_arguments.push(arguments);
        Ok(())
    }

    /// An unknown instruction may be a misspelt macro.
    #[cold]
    pub fn mention_macros(&mut self, error: Error, mut statement: Cursor<'_>) -> Error {
        let start = statement.at;
        let name = String::from_utf8_lossy(statement.name());
        if error.span != (start..statement.at) || self.macros.by_name.is_empty() || !self.may_search() {
            return error;
        }
        match gfxasm_object::nearest(&name, self.macros.names()) {
            Some(other) if error.help.is_none() => error.with_help(format!("did you mean the macro '{other}'?")),
            _ => error,
        }
    }
}
