//! What can be read from source text in any language: indentation, names and their uses.

use std::ops::Range;
use std::sync::OnceLock;

/// Words that introduce a definition; the name follows the last of them.
const DEFINING: [&str; 16] = [
    "class",
    "const",
    "def",
    "enum",
    "fn",
    "func",
    "function",
    "impl",
    "interface",
    "macro_rules",
    "mod",
    "static",
    "struct",
    "trait",
    "type",
    "var",
];
const MODIFIERS: [&str; 14] = [
    "abstract",
    "async",
    "crate",
    "default",
    "export",
    "extern",
    "final",
    "mut",
    "private",
    "protected",
    "pub",
    "public",
    "super",
    "unsafe",
];
/// Words that start a declaration whose name comes last, wherever it stands.
const QUALIFIERS: [&str; 7] =
    ["const", "constexpr", "final", "private", "protected", "public", "static"];
/// With one of these, the last word before a bracket or an `=` is not what the line declares.
const OTHER_FORMS: [&str; 13] = [
    "assert", "await", "else", "export", "for", "from", "if", "import", "let", "new", "package",
    "return", "use",
];

/// A source file. Lines count from 1.
#[derive(Debug, Default)]
pub struct Text {
    whole: String,
    /// Made on demand, as most files are never looked into.
    lines: OnceLock<Vec<Range<usize>>>,
}

impl Text {
    pub fn new(bytes: &[u8]) -> Self {
        let whole = str::from_utf8(bytes)
            .map_or_else(|_| String::from_utf8_lossy(bytes).into(), From::from);
        Self { whole, lines: OnceLock::new() }
    }

    /// Empty past either end.
    pub fn line(&self, number: u32) -> &str {
        let span = |start: &mut usize, line: &str| {
            Some(std::mem::replace(start, *start + line.len())..*start)
        };
        let lines =
            self.lines.get_or_init(|| self.whole.split_inclusive('\n').scan(0, span).collect());
        let span = (number as usize).checked_sub(1).and_then(|index| lines.get(index));
        span.map_or("", |span| self.whole[span.clone()].trim_end())
    }

    /// `None` for a blank line.
    pub fn indent(&self, number: u32) -> Option<usize> {
        self.line(number).find(|character: char| !character.is_whitespace())
    }

    /// The lines that open the blocks around `lines`, innermost first. An empty range lies in the
    /// block of the line before it.
    pub fn enclosing(&self, lines: &Range<u32>) -> impl Iterator<Item = u32> {
        let before = (1..lines.start).rev();
        let own = lines.clone().filter_map(|number| self.indent(number)).min();
        let mut indent =
            own.or_else(|| before.clone().find_map(|number| self.indent(number))).unwrap_or(0);
        before.filter(move |&number| {
            let is_comment = self.line(number).trim_start().starts_with(['#', '/']);
            let outer = self.indent(number).filter(|&outer| outer < indent && !is_comment);
            outer.inspect(|&outer| indent = outer).is_some()
        })
    }

    /// The function, type or constant that a line defines or decorates.
    pub fn definition(&self, number: u32) -> Option<&str> {
        let is_decorator = |&number: &u32| self.line(number).trim_start().starts_with('@');
        let line = self.line((number..).find(|number| !is_decorator(number))?).trim_start();
        if let Some(rest) = line.strip_prefix("#define ") {
            return identifiers(rest).next();
        }
        if let Some((_receiver, rest)) =
            line.strip_prefix("func (").and_then(|rest| rest.split_once(')'))
        {
            return identifiers(rest).next();
        }
        if !line.starts_with(|character: char| character.is_alphabetic()) {
            return None;
        }
        if let Some(name) = typed_declaration(line, self.indent(number) == Some(0)) {
            return Some(name);
        }
        let mut is_defining = false;
        let name = identifiers(line).find(|word| {
            is_defining |= DEFINING.contains(word);
            !DEFINING.contains(word) && !MODIFIERS.contains(word)
        });
        name.filter(|_| is_defining)
    }

    /// The name that a line such as `RATE = 3` or `rate: int = 3` binds.
    pub fn assignment(&self, number: u32) -> Option<&str> {
        let line = self.line(number).trim_start();
        let name = identifiers(line).next()?;
        let rest = line.strip_prefix(name)?.trim_start();
        let is_binding = rest.starts_with(['=', ':', '[', '+', '|'])
            && rest.contains('=')
            && !rest.starts_with("==");
        is_binding.then_some(name)
    }

    /// The name through which `name`, mentioned on a line of top-level code, can now be reached:
    /// a table, a wrapper, a subclass or an import. `None` if the statement binds no name.
    pub fn alias<'a>(&'a self, number: u32, name: &'a str) -> Option<&'a str> {
        let line = self.line(number);
        let words: Vec<&str> = identifiers(line).collect();
        let renamed = words.windows(3).find(|words| words[0] == name && words[1] == "as");
        let lines = number..number + 1;
        let statement = || lines.clone().chain(self.enclosing(&lines));
        let is_inert = |number: u32| {
            let line = self.line(number).trim_start();
            ["from ", "import ", "if __name__", "\"\"\"", "r\"\"\""]
                .iter()
                .any(|start| line.starts_with(start))
        };
        let bound = || statement().find_map(|number| self.name(number));
        let is_comment =
            !line.split('#').next().is_some_and(|code| identifiers(code).any(|word| word == name));
        renamed
            .map(|words| words[2])
            .or_else(|| (is_comment || statement().any(is_inert)).then_some(name))
            .or_else(bound)
    }

    /// What a line defines or binds.
    pub fn name(&self, number: u32) -> Option<&str> {
        self.definition(number).or_else(|| self.assignment(number))
    }
}

/// The name in a declaration that gives its type first, as in C and Java.
fn typed_declaration(line: &str, is_outermost: bool) -> Option<&str> {
    let head = line.split(['=', '(', ';', '{']).next().filter(|head| head.len() < line.len())?;
    let head = head
        .trim_end()
        .rsplit_once('[')
        .filter(|_| head.trim_end().ends_with(']'))
        .map_or(head, |(head, _)| head);
    let words: Vec<&str> = identifiers(head).collect();
    let is_qualifier = |word: &&str| QUALIFIERS.contains(word);
    let is_other_form = |word: &&str| {
        !is_qualifier(word) && [&DEFINING[..], &OTHER_FORMS].iter().any(|set| set.contains(word))
    };
    let is_declaration = words.len() > 1
        && (is_outermost || is_qualifier(&words[0]))
        && line.ends_with([';', '{', '}'])
        && !head.contains(": ")
        && !words.iter().any(is_other_form);
    words.last().copied().filter(|_| is_declaration)
}

/// The words of a line that could be names.
pub fn identifiers(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split(|character: char| !character.is_alphanumeric() && character != '_');
    words.filter(|word| word.starts_with(|character: char| !character.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_found_in_each_language() {
        for (line, name) in [
            ("@cache\nasync def total(x):", Some("total")),
            ("pub(crate) const fn rate() -> u8 {", Some("rate")),
            ("static mut COUNT: u8 = 0;", Some("COUNT")),
            ("_RATE: float = 0.2", Some("_RATE")),
            ("TABLE['a'] = 1", Some("TABLE")),
            ("#define RATE(x) 3", Some("RATE")),
            ("static const char *names[2] = {", Some("names")),
            ("unsigned total(int x) {", Some("total")),
            ("  private static final int[] RATES = {1, 2};", Some("RATES")),
            ("export const rate: number = 3;", Some("rate")),
            ("func (c *Cart[T]) Total() int {", Some("Total")),
            ("const Rate int = 3", Some("Rate")),
            ("var rates = map[int]int{", Some("rates")),
            ("  else total(x);", None),
            ("if rate == 3:", None),
            ("# def old():", None),
            ("return type(x)", None),
        ] {
            assert_eq!(Text::new(line.as_bytes()).name(1), name, "{line}");
        }
    }

    #[test]
    fn top_level_code_hands_a_name_on() {
        for (text, alias) in [
            ("rate = cache(make)", Some("rate")),
            ("TABLE = {\n  'a': make,", Some("TABLE")),
            ("class Child(make):", Some("Child")),
            ("from a import (\n  make as build,", Some("build")),
            ("from a import (\n  make,", Some("make")),
            ("register(make)", None),
        ] {
            assert_eq!(
                Text::new(text.as_bytes()).alias(text.lines().count() as u32, "make"),
                alias,
                "{text}"
            );
        }
    }

    #[test]
    fn blocks_are_found_by_indentation() {
        let text = Text::new(b"class A:\n  def f():\n    if x:\n      a\n# note\n\n    b\nc\n");
        assert_eq!(text.enclosing(&(7..8)).collect::<Vec<_>>(), [2, 1]);
        assert_eq!(text.enclosing(&(5..5)).collect::<Vec<_>>(), [3, 2, 1]);
        assert_eq!(text.enclosing(&(7..9)).count(), 0);
    }
}
