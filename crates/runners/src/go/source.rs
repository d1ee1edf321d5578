//! The functions of a Go file.
//!
//! go finds tests in the source too. Asking a binary would mean linking every package before the
//! first test, and running its `TestMain`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};
use std::path::Path;

use crate::Outline;

/// A file, which need not compile.
pub struct Source {
    pub text: String,
    pub functions: Vec<Definition>,
    /// Those at the top level, each by its first name.
    pub variables: Vec<Definition>,
    line_starts: Vec<usize>,
}

/// A function, method or variable at the top level.
pub struct Definition {
    /// A method's is `Type.Method`.
    pub name: String,
    pub lines: RangeInclusive<u32>,
    pub span: Range<usize>,
    pub role: Role,
}

/// go runs a package's tests in the order of the first three.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Test,
    Fuzz,
    /// One that states its output. Others are only compiled.
    Example,
    Main,
    Other,
}

/// A declaration of any kind.
struct Declaration {
    span: Range<usize>,
    lines: RangeInclusive<u32>,
    /// Where its last block of comments starts.
    last_comments: Option<usize>,
}

impl Source {
    /// A file that cannot be read is go's to complain of.
    pub fn read(path: &Path) -> Self {
        Self::new(String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned())
    }

    pub fn new(text: String) -> Self {
        let declarations = declarations(text.as_bytes());
        let variables = declarations.iter().flat_map(|it| variables(&text, it)).collect();
        let functions = declarations.into_iter().filter_map(|it| function(&text, it)).collect();
        let line_starts =
            [0].into_iter().chain(text.match_indices('\n').map(|it| it.0 + 1)).collect();
        Self { text, functions, variables, line_starts }
    }

    pub fn text_of(&self, lines: &RangeInclusive<u32>) -> &str {
        let start =
            |line: u32| self.line_starts.get(line as usize - 1).copied().unwrap_or(self.text.len());
        &self.text[start(*lines.start())..start(lines.end() + 1)]
    }

    pub fn function_at(&self, line: u32) -> Option<&Definition> {
        let next = self.functions.partition_point(|function| *function.lines.end() < line);
        self.functions.get(next).filter(|function| function.lines.contains(&line))
    }

    /// `lines` by function, and all code outside functions.
    pub fn outline(&self, path: &str, lines: impl Iterator<Item = u32>) -> Outline {
        let mut functions: BTreeMap<&str, Vec<u32>> = BTreeMap::new();
        for line in lines.chain(self.top_level().map(|(line, _)| line)).collect::<BTreeSet<_>>() {
            let name = self.function_at(line).map_or("", |function| &function.name);
            functions.entry(name).or_default().push(line);
        }
        let functions = functions.into_iter().map(|(name, lines)| (name.to_owned(), lines));
        Outline { path: path.to_owned(), functions: functions.collect() }
    }

    /// The lines of code outside functions, with their numbers.
    pub fn top_level(&self) -> impl Iterator<Item = (u32, &str)> {
        (1..).zip(self.text.lines().map(str::trim_start)).filter(|&(number, line)| {
            !line.is_empty() && !line.starts_with("//") && self.function_at(number).is_none()
        })
    }
}

pub fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// From its first code on.
pub fn without_comments_before(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        if !text.starts_with("//") && !text.starts_with("/*") {
            return text;
        }
        text = &text[token_length(text.as_bytes())..];
    }
}

/// Those that a `var` declares, alone or in a group.
fn variables(text: &str, Declaration { span, lines, .. }: &Declaration) -> Vec<Definition> {
    let rest = text[span.clone()].strip_prefix("var").filter(|it| !it.starts_with(is_in_name));
    let Some(rest) = rest.map(|it| it.trim_start_matches([' ', '\t', '('])) else {
        return Vec::new();
    };
    let (offset, above) = (span.end - rest.len(), lines.start() - 1);
    let variable = |Declaration { span, lines, .. }: Declaration| Definition {
        name: rest[span.clone()].chars().take_while(|&it| is_in_name(it)).collect(),
        lines: above + lines.start()..=above + lines.end(),
        span: offset + span.start..offset + span.end,
        role: Role::Other,
    };
    declarations(rest.as_bytes())
        .into_iter()
        .map(variable)
        .filter(|it| !it.name.is_empty())
        .collect()
}

fn function(text: &str, declaration: Declaration) -> Option<Definition> {
    let Declaration { span, lines, last_comments } = declaration;
    let header =
        text[span.clone()].strip_prefix("func").filter(|it| !it.starts_with(is_in_name))?;
    let (receiver, header) = match header.trim_start().strip_prefix('(') {
        Some(method) => method.split_once(')').map(|(receiver, rest)| (Some(receiver), rest))?,
        None => (None, header),
    };
    let header = header.trim_start();
    let (name, rest) = header.split_at(header.find(|character| !is_in_name(character))?);
    if let Some(receiver) = receiver {
        let mut words = receiver.split('[').next()?.split(|character| !is_in_name(character));
        let name = format!("{}.{name}", words.rfind(|word| !word.is_empty())?);
        return Some(Definition { name, lines, span, role: Role::Other });
    }
    let is = |kind| name.strip_prefix(kind).is_some_and(|it| !it.starts_with(char::is_lowercase));
    let role = match name {
        "TestMain" if !rest.split(')').next()?.ends_with('T') => Role::Main,
        _ if is("Test") => Role::Test,
        _ if is("Fuzz") => Role::Fuzz,
        _ if is("Example") && last_comments.is_some_and(|start| states_output(&text[start..])) => {
            Role::Example
        }
        _ => Role::Other,
    };
    Some(Definition { name: name.to_owned(), lines, span, role })
}

fn states_output(comments: &str) -> bool {
    let text = comments.trim_start_matches(|it: char| it.is_whitespace() || "/*".contains(it));
    ["output:", "unordered output:"]
        .iter()
        .any(|start| text.get(..start.len()).is_some_and(|text| text.eq_ignore_ascii_case(start)))
}

/// A declaration ends at a semicolon outside all brackets, or at the line's end that stands for one.
fn declarations(text: &[u8]) -> Vec<Declaration> {
    let mut found = Vec::new();
    let mut current: Option<Declaration> = None;
    let (mut position, mut line, mut depth) = (0, 1, 0u32);
    // The last line with code, and the line on which a comment would extend the last block.
    let (mut code_line, mut comment_line) = (0, 0);
    while position < text.len() {
        let (start, rest) = (position, &text[position..]);
        position += token_length(rest);
        let first_line = line;
        line += text[start..position].iter().filter(|&&byte| byte == b'\n').count() as u32;
        match rest {
            [b'\n' | b';', ..] if depth == 0 => {
                let may_end = |it: &mut Declaration| match &text[it.span.clone()] {
                    [before @ .., b'.'] => ends_in_number(before),
                    other => other.last().is_none_or(|last| !b"=,*+-/|&".contains(last)),
                };
                found.extend(current.take_if(may_end));
            }
            [byte, ..] if byte.is_ascii_whitespace() => {}
            [b'/', b'/' | b'*', ..] => {
                if let Some(it) =
                    current.as_mut().filter(|_| depth > 0 && first_line != comment_line)
                {
                    it.last_comments = Some(start);
                }
                comment_line = if first_line == code_line { 0 } else { line + 1 };
            }
            _ => {
                depth = match rest[0] {
                    b'(' | b'[' | b'{' => depth + 1,
                    b')' | b']' | b'}' => depth.saturating_sub(1),
                    _ => depth,
                };
                let (span, lines) = (start..position, first_line..=line);
                let it = current.get_or_insert(Declaration { span, lines, last_comments: None });
                (it.span.end, it.lines) = (position, *it.lines.start()..=line);
                (code_line, comment_line) = (line, 0);
            }
        }
    }
    found.extend(current);
    found
}

fn ends_in_number(text: &[u8]) -> bool {
    let word = text
        .rsplit(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric() && *byte != b'_')
        .next();
    word.and_then(<[u8]>::first).is_some_and(u8::is_ascii_digit)
}

/// Comments and literals are taken whole, and all else a byte at a time.
fn token_length(text: &[u8]) -> usize {
    let until = |skipped: usize, end: &[u8]| {
        let found = text[skipped..].windows(end.len()).position(|window| window == end);
        found.map(|position| skipped + position)
    };
    let length = match text {
        [b'/', b'/', ..] => until(2, b"\n"),
        [b'/', b'*', ..] => until(2, b"*/").map(|end| end + 2),
        [b'`', ..] => until(1, b"`").map(|end| end + 1),
        [quote @ (b'"' | b'\''), rest @ ..] => {
            let mut is_escaped = false;
            let is_end = |&byte: &u8| {
                let was_escaped = is_escaped;
                is_escaped = byte == b'\\' && !was_escaped;
                byte == b'\n' || (byte == *quote && !was_escaped)
            };
            rest.iter().position(is_end).map(|end| end + 2)
        }
        _ => Some(1),
    };
    length.unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fuzz;

    #[test]
    fn a_dot_ends_a_number_and_continues_a_name() {
        let source = Source::new(
            "package a\nconst x = 2.\nfunc TestA() {}\nvar y = v2.\nz\nfunc TestB() {}\n"
                .to_owned(),
        );
        assert!(source.functions.iter().map(|it| &*it.name).eq(["TestA", "TestB"]));
    }

    const SAMPLE: &str = r#"package a
const text = `
func TestQuoted(t *testing.T) {`
/*
func TestCommented(t *testing.T) { */
var literal =
	func() { _ = "\\"; _ = '}'; _ = "\"}" }
func (c *Cart[K, V]) Test() {}; func Testify() {}
func TestÜber(
	t *testing.T,
) { // }
}
func TestMain(m *testing.M) {}
func Example() {
	f() // A remark.
	// Unordered output:
	// 1
}
func Example_silent() {
	// Output: 1

	// Not the last.
} // Output:"#;

    #[test]
    fn only_real_declarations_are_functions() {
        let source = Source::new(SAMPLE.to_owned());
        let found = source.functions.iter().map(|it| (&*it.name, it.lines.clone(), it.role));
        assert_eq!(
            found.collect::<Vec<_>>(),
            [
                ("Cart.Test", 8..=8, Role::Other),
                ("Testify", 8..=8, Role::Other),
                ("TestÜber", 9..=12, Role::Test),
                ("TestMain", 13..=13, Role::Main),
                ("Example", 14..=18, Role::Example),
                ("Example_silent", 19..=23, Role::Other),
            ]
        );
    }

    proptest! {
        #![proptest_config(fuzz::config())]

        #[test]
        fn in_any_file_functions_are_in_order_and_a_line_has_one_owner(text in fuzz::text(SAMPLE)) {
            let source = Source::new(text);
            let is_before = |a: &Definition, b: &Definition| a.lines.end() <= b.lines.start();
            prop_assert!(source.functions.is_sorted_by(is_before));
            prop_assert!(
                source.functions.iter().all(|it| source.text[it.span.clone()].starts_with("func"))
            );
            let lines = 1..=source.text.lines().count() as u32;
            let outline = source.outline("", lines.clone());
            let mut owned: Vec<u32> = outline.functions.into_iter().flat_map(|it| it.1).collect();
            owned.sort_unstable();
            prop_assert!(lines.eq(owned));
        }

        #[test]
        fn no_comment_or_literal_adds_or_hides_a_test(noise in fuzz::text(SAMPLE)) {
            let text = format!(
                "package a\n// {}\nvar a = `{}`\nfunc TestA() {{ _ = {noise:?} /* {} */ }}\nfunc TestB() {{}}\n",
                noise.replace('\n', " "),
                noise.replace('`', ""),
                noise.replace('/', ""),
            );
            prop_assert!(
                Source::new(text).functions.iter().map(|it| &*it.name).eq(["TestA", "TestB"])
            );
        }
    }
}
