//! JaCoCo XML. A path is the package's folders and the file's name, without the source root.

use std::path::Path;

use quick_xml::events::BytesStart;

use super::sources::{End, Function, Source, Sources, has_run, line_number};
use super::{Section, paths};
use crate::FileError;
use crate::text::check_prefix;
use crate::text::xml::{self, Element, Flow, attributes};

pub(super) fn parse(report: &[u8], name: &Path) -> Result<Section, FileError> {
    let mut state = State::default();
    xml::for_each(report, name, |element| {
        match element {
            Element::Start(tag) => state.start(tag)?,
            Element::End => state.end(),
            Element::Text(_) => {}
        }
        Ok(Flow::Continue)
    })?;
    let mut section = state.sources.finish();
    // Classes built without debug information have no lines.
    section.files.retain(|file| !file.functions.is_empty());
    Ok(section)
}

#[derive(Default)]
struct State {
    sources: Sources,
    package: String,
    /// Without its package.
    class: String,
    /// The file of the open `class` or `sourcefile` element, and what that says of it.
    path: String,
    source: Source,
    method: Option<Function>,
    open: Vec<Open>,
}

enum Open {
    File,
    Method,
    Other,
}

impl State {
    fn start(&mut self, tag: &BytesStart) -> Result<(), String> {
        let mut open = Open::Other;
        match tag.local_name().into_inner() {
            "package" => self.package = check_prefix(&attributes(tag, ["name"])?[0])?.to_owned(),
            "class" => {
                let [name, file] = attributes(tag, ["name", "sourcefilename"])?;
                self.class = check_prefix(&name)?.rsplit('/').next().unwrap_or_default().to_owned();
                // Before version 1.1 of the format, only the outermost class tells the file.
                let guess = || format!("{}.java", self.class.split('$').next().unwrap_or_default());
                let file = if file.is_empty() { guess().into() } else { file };
                (self.path, open) = (paths::join(&self.package, &file), Open::File);
            }
            "sourcefile" => {
                let [file] = attributes(tag, ["name"])?;
                (self.path, open) = (paths::join(&self.package, &file), Open::File);
            }
            "method" => {
                let [name, line] = attributes(tag, ["name", "line"])?;
                if !line.is_empty() {
                    let name = format!("{}.{}", self.class, around_lambda(&name));
                    let first = line_number(&line)?;
                    self.method = Some(Function { name, first, end: End::Unknown });
                    open = Open::Method;
                }
            }
            "counter" => {
                let [kind, missed, covered] = attributes(tag, ["type", "missed", "covered"])?;
                if let Some(method) = self.method.as_mut().filter(|_| kind == "LINE") {
                    let lines = line_number(&missed)?.saturating_add(line_number(&covered)?);
                    method.end = End::After(lines);
                }
            }
            "line" => {
                let [number, instructions] = attributes(tag, ["nr", "ci"])?;
                let ran = !instructions.is_empty() && has_run(&instructions)?;
                self.source.line(line_number(&number)?, ran);
            }
            _ => {}
        }
        self.open.push(open);
        Ok(())
    }

    fn end(&mut self) {
        match self.open.pop() {
            Some(Open::File) => self.sources.add(&self.path, std::mem::take(&mut self.source)),
            Some(Open::Method) => self.method.take().into_iter().for_each(|method| {
                self.source.function(method);
            }),
            _ => {}
        }
    }
}

/// `pay` for Java's `lambda$pay$0` and Kotlin's `pay$lambda$0`.
fn around_lambda(method: &str) -> &str {
    let java = method.strip_prefix("lambda$").and_then(|rest| rest.split_once('$'));
    java.or_else(|| method.split_once("$lambda")).map_or(method, |(name, _)| name)
}
