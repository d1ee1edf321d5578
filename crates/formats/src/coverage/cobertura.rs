//! Cobertura XML, which many tools besides Cobertura write.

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
            Element::Start(tag) => return state.start(tag),
            Element::Text(base) if base.trim().is_empty() => {}
            Element::Text(base) => state.bases.push(check_prefix(base.trim())?.to_owned()),
            Element::End => state.end(),
        }
        Ok(Flow::Continue)
    })?;
    Ok(state.finish())
}

#[derive(Default)]
struct State {
    bases: Vec<String>,
    classes: Vec<Class>,
    open: Vec<Open>,
}

#[derive(Default)]
struct Class {
    path: String,
    source: Source,
    /// Each name with its lowest and highest line.
    methods: Vec<(String, Option<(u32, u32)>)>,
}

#[derive(PartialEq, Eq)]
enum Open {
    Class,
    Method,
    Other,
}

impl State {
    fn start(&mut self, tag: &BytesStart) -> Result<Flow, String> {
        let class = self.classes.last_mut().filter(|_| self.open.contains(&Open::Class));
        let name = tag.local_name().into_inner();
        let open = match (name, class) {
            ("class", _) => {
                let [path] = attributes(tag, ["filename"])?;
                self.classes.push(Class { path: path.into_owned(), ..Class::default() });
                Open::Class
            }
            ("method", Some(class)) => {
                let [name] = attributes(tag, ["name"])?;
                class.methods.push((name.into_owned(), None));
                Open::Method
            }
            ("line", Some(class)) => {
                let [number, hits] = attributes(tag, ["number", "hits"])?;
                let line = line_number(&number)?;
                class.source.line(line, has_run(&hits)?);
                if let Some((_, span)) = class.methods.last_mut()
                    && self.open.contains(&Open::Method)
                {
                    let (first, last) = span.unwrap_or((line, line));
                    *span = Some((first.min(line), last.max(line)));
                }
                Open::Other
            }
            _ => Open::Other,
        };
        self.open.push(open);
        Ok(if name == "source" { Flow::ReadText } else { Flow::Continue })
    }

    fn end(&mut self) {
        self.open.pop();
    }

    fn finish(mut self) -> Section {
        let base = if self.bases.len() == 1 { self.bases.remove(0) } else { String::new() };
        // istanbul lists only the first line of each method.
        let mut methods = self.classes.iter().flat_map(|class| &class.methods);
        let has_ends = methods.any(|(_, span)| span.is_some_and(|(first, last)| first < last));
        let mut sources = Sources::default();
        for Class { path, mut source, methods } in self.classes {
            for (name, span) in methods {
                if let Some((first, last)) = span {
                    let end = if has_ends { End::Line(last) } else { End::Unknown };
                    source.function(Function { name, first, end });
                }
            }
            if !path.is_empty() {
                sources.add(&paths::join(&base, &path), source);
            }
        }
        Section { bases: self.bases, ..sources.finish() }
    }
}
