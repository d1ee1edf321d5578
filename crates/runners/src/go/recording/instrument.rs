//! Putting probes into a Go file. go's `cover` tool finds the blocks, and we add where tests begin.

use std::fs;
use std::io::Write;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64;

use super::file::is_test_file;
use crate::cache;
use crate::go::inventory::Inventory;
use crate::go::source::{Role, Source, is_in_name, without_comments_before};

/// As in `probes.go`.
const BEGIN: &str = "_ffBegin";
/// Hides the file's own `//line` directives from the tool, which would number its lines by them.
const MASKED_LINE: &str = "line_ffMasked ";

/// A file with a probe in each block, and all its code on the lines where it was.
pub struct Probed {
    /// Of the variable that holds its marks, as `Count`.
    pub name: String,
    pub text: String,
    /// The lines that each mark stands for.
    pub blocks: Vec<RangeInclusive<u32>>,
}

pub struct Instrumenter {
    tool: PathBuf,
    /// Holds the tool's last output for each file.
    cache: PathBuf,
}

impl Instrumenter {
    pub fn new(inventory: &Inventory, scratch: &Path) -> Result<Self> {
        let Inventory { command, flags, description, .. } = inventory;
        let words = flags.start_of("tool", |_| false).with(["-n", "cover"]);
        let output = command.build_with(words.0).output()?;
        ensure!(output.status.success(), "go has no `cover` tool");
        let key = format!("go cover {} {description}", command.root.display());
        let cache = cache::folder(&[], key.as_bytes(), scratch)?;
        Ok(Self { tool: String::from_utf8(output.stdout)?.trim_end().into(), cache })
    }

    /// `None` if `text` is no Go, which the compiler is left to say.
    pub fn instrument(&self, path: &Path, text: &str) -> Result<Option<Probed>> {
        let place = path.display().to_string();
        let name = format!("_ff{:016x}", xxh3_64([&place, text].join("\0").as_bytes()));
        let cached = self.cache.join(format!("{:016x}", xxh3_64(place.as_bytes())));
        let read = |output: &str| Probed::read(&name, &place, output);
        if let Some(probed) = fs::read_to_string(&cached).ok().and_then(|it| read(&it)) {
            return Ok(Some(probed));
        }
        // The file itself may be edited meanwhile.
        let mut copy = NamedTempFile::new_in(&self.cache)?;
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        copy.write_all(text.replace("line ", MASKED_LINE).as_bytes())?;
        let mut tool = Command::new(&self.tool);
        let output = tool.args(["-mode=set", "-var", &name]).arg(copy.path()).output()?.stdout;
        fs::write(copy.path(), &output)?;
        copy.persist(cached)?;
        Ok(read(&String::from_utf8(output)?))
    }
}

impl Probed {
    /// The tool prints a `//line` directive, the code, and a variable with each block's lines.
    fn read(name: &str, place: &str, output: &str) -> Option<Self> {
        let (code, table) =
            output.split_once('\n')?.1.rsplit_once(&format!("\nvar {name} = struct"))?;
        let last_line = |row: &str| row.split(", ").nth(1)?.parse::<u32>().ok();
        let rows = table.split_once("uint32{\n")?.1.lines().map_while(last_line);
        let (code, blocks) = whole_blocks(name, code, &rows.collect::<Vec<_>>())?;
        let code = code.replace(MASKED_LINE, "line ");
        let code = if is_test_file(place) { with_beginnings(&code) } else { code };
        Some(Self { name: name.to_owned(), text: format!("//line {place}:1:1\n{code}"), blocks })
    }
}

/// The tool cuts a block at each blank line or comment. This keeps one probe for all the parts, and
/// starts a block at its brace. `last_lines` goes by the tool's numbers, and the blocks by ours.
fn whole_blocks(
    name: &str,
    code: &str,
    last_lines: &[u32],
) -> Option<(String, Vec<RangeInclusive<u32>>)> {
    let probe = format!("{name}.Count[");
    let mut pieces = code.split(&probe);
    let (mut result, mut blocks) = (String::new(), Vec::<RangeInclusive<u32>>::new());
    let (mut before, mut line, mut next) = (pieces.next()?, 1, None);
    for piece in pieces {
        let (number, after) = piece.split_once("] = 1;")?;
        let number: usize = number.parse().ok()?;
        result += before;
        line += before.matches('\n').count() as u32;
        let last = line.max(*last_lines.get(number)?);
        let starts_line = before.trim_end_matches([' ', '\t']).ends_with('\n');
        let has_label = before.trim_end().ends_with(':');
        match blocks.last_mut().filter(|_| next == Some(number) && starts_line && !has_label) {
            Some(block) => *block = *block.start()..=last,
            None => {
                result += &format!("{probe}{}] = 1;", blocks.len());
                blocks.push(line..=last);
            }
        }
        (before, next) = (after, Some(number + 1));
    }
    Some((result + before, blocks))
}

/// Makes each test say when it begins, ahead of its first probe.
fn with_beginnings(code: &str) -> String {
    let (mut result, mut done) = (String::new(), 0);
    let source = Source::new(code.to_owned());
    for test in source.functions.iter().filter(|function| function.role <= Role::Example) {
        if let Some(text) = with_beginning(&test.name, &code[test.span.clone()]) {
            result.extend([&code[done..test.span.start], &text]);
            done = test.span.end;
        }
    }
    result + &code[done..]
}

fn with_beginning(name: &str, function: &str) -> Option<String> {
    let (header, body) = function.split_at(function.find("{_ff")? + 1);
    let (probe, body) = body.split_at(body.find(';')? + 1);
    let parameters = without_comments_before(header.split_once('(')?.1);
    let begin = format!("{BEGIN}(\"{name}\")");
    Some(match parameters.split(|character| !is_in_name(character)).next()? {
        "" | "_" => format!("{header}defer {begin}();{probe}{body}"),
        test => {
            // One that pauses at once begins when it goes on. Any other may have work under way.
            let rest = without_comments_before(body).strip_prefix(&format!("{test}.Parallel()"));
            let (pause, rest) = body.split_at(rest.map_or(0, |rest| body.len() - rest.len()));
            // The first cleanup runs last, after parallel subtests.
            format!("{header}{pause};{test}.Cleanup({begin});{probe}{rest}")
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blank_line_starts_no_block_and_a_branch_does() {
        let code = "func F() {V.Count[0] = 1;\n\ta()\n\n\tV.Count[1] = 1;if b {V.Count[3] = 1;\n\
            \t\treturn\n\t}\n\tV.Count[2] = 1;c()\n}\n";
        let (code, blocks) = whole_blocks("V", code, &[2, 4, 7, 6]).unwrap();
        assert_eq!(blocks, [1..=4, 4..=6, 7..=7]);
        assert_eq!(
            code,
            "func F() {V.Count[0] = 1;\n\ta()\n\n\tif b {V.Count[1] = 1;\n\t\treturn\n\t}\n\tV.Count[2] = 1;c()\n}\n"
        );
    }

    #[test]
    fn a_test_begins_after_a_pause_only_if_nothing_precedes_that() {
        let code = "func TestA(t *T) {_ff=1; // Why.\n\tt.Parallel()\n}\n\
            func TestB(\n\tb *T,\n) {_ff=1; go f(); b.Parallel() }\n\
            func TestC(*T) {_ff=1;}\nfunc helper(t *T) {_ff=1;}\n";
        assert_eq!(
            with_beginnings(code).replace(BEGIN, "begin"),
            "func TestA(t *T) { // Why.\n\tt.Parallel();t.Cleanup(begin(\"TestA\"));_ff=1;\n}\n\
            func TestB(\n\tb *T,\n) {;b.Cleanup(begin(\"TestB\"));_ff=1; go f(); b.Parallel() }\n\
            func TestC(*T) {defer begin(\"TestC\")();_ff=1;}\nfunc helper(t *T) {_ff=1;}\n"
        );
    }
}
