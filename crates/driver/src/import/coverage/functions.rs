//! Functions for reports that name none, as those of Go, coverage.py and SimpleCov do not.
//!
//! Without them, every edit would pass for one of code that runs when its file is loaded.

use std::collections::BTreeMap;

use firstfail_store::Outline;

use crate::knowledge::Text;

/// Shares out the lines of an outline that has only top-level code, by indentation.
pub fn infer(outline: &mut Outline, source: &[u8]) {
    let [(name, lines)] = &outline[..] else { return };
    if !name.is_empty() {
        return;
    }
    let text = Text::new(source);
    let mut functions: BTreeMap<&str, Vec<u32>> = BTreeMap::new();
    let mut open: Vec<(usize, &str)> = Vec::new();
    for number in 1..=lines.last().copied().unwrap_or(0) {
        let line = text.line(number).trim_start();
        let mut owner = None;
        // Comments, Go's labels and the ends of signatures stand further out than their function.
        let is_label = line.ends_with(':') && !line.contains(' ');
        let is_telling = !is_label && !line.starts_with(['#', '/', ')', '}']);
        if let Some(indent) = text.indent(number).filter(|_| is_telling) {
            open.retain(|&(outer, _)| outer < indent);
            // A `def` line runs when the function is defined, and a `func` line when it is called.
            let is_def = line.starts_with("def ") || line.starts_with("async def ");
            owner = is_def.then(|| open.last().map_or("", |&(_, name)| name));
            let name = text.definition(number).filter(|_| is_def || line.starts_with("func "));
            open.extend(name.map(|name| (indent, name)));
        }
        if lines.binary_search(&number).is_ok() {
            let owner = owner.or(open.last().map(|&(_, name)| name)).unwrap_or_default();
            functions.entry(owner).or_default().push(number);
        }
    }
    *outline = functions.into_iter().map(|(name, lines)| (name.to_owned(), lines)).collect();
}

#[test]
fn lines_go_to_the_function_that_they_are_indented_under() {
    let python = "class A:\n  def f(\n    x,\n  ):\n    a\n# note\n    b\n  c = 1";
    let go = "func (s *S) f() {\nloop:\n\ta\n}\n\nvar c = g()";
    for (source, lines, outside, inside) in [
        (python, vec![1, 2, 5, 7, 8], vec![1, 2, 8], vec![5, 7]),
        (go, vec![1, 3, 4, 6], vec![6], vec![1, 3, 4]),
    ] {
        let mut outline = vec![(String::new(), lines)];
        infer(&mut outline, source.as_bytes());
        assert_eq!(outline, [(String::new(), outside), ("f".to_owned(), inside)]);
    }
}
