//! Reading a `go test` command line as go does, and making others from it.

use std::ffi::OsString;

use crate::TestCommand;
use crate::command::program_name;
use crate::words::Words;

const SWITCHES: &str = "a artifacts asan benchmem buildvcs c cover failfast fullpath json \
    linkshared modcacherw msan n race short trimpath v work x";
const OPTIONS: &str = "C asmflags bench benchtime blockprofile blockprofilerate buildmode compiler \
    count covermode coverpkg coverprofile cpu cpuprofile debug-actiongraph debug-runtime-trace \
    debug-trace exec fuzz fuzzminimizetime fuzztime gccgoflags gcflags installsuffix ldflags list \
    memprofile memprofilerate mod modfile mutexprofile mutexprofilefraction o outputdir overlay p \
    parallel pgo pkgdir run shuffle skip tags timeout toolexec trace vet";

#[derive(Debug, Clone)]
struct Flag {
    /// Without dashes or `test.`.
    name: String,
    value: String,
    /// As it was given; none if it comes from `GOFLAGS`.
    words: Vec<OsString>,
}

/// A `go test` command line.
#[derive(Debug, Clone, Default)]
pub struct Flags {
    /// What comes before `test`.
    early: Words,
    /// Those that go knows. The later prevails.
    known: Vec<Flag>,
    pub packages: Words,
    /// What go passes on to the tests.
    pub passed: Words,
}

impl Flags {
    pub fn parse(command: &TestCommand) -> Option<Self> {
        let words = &command.arguments;
        let early = match words.first()?.to_str()?.trim_start_matches('-') {
            "C" => 2,
            word => usize::from(word.starts_with("C=")),
        };
        // Other releases install as `go1.25.3` and `gotip`.
        let suffix = program_name(&command.program).strip_prefix("go")?;
        let is_go = suffix.is_empty() || suffix == "tip" || suffix.starts_with("1.");
        let rest = words.get(early..)?.strip_prefix(&["test".into()][..]).filter(|_| is_go)?;
        Some(Self { early: Words(words[..early].to_vec()), ..Self::read(rest) })
    }

    /// The packages are the first words in a row that are no flags, unless an unknown flag comes first.
    fn read(mut words: &[OsString]) -> Self {
        let (mut flags, mut has_packages, mut may_be_value) = (Self::default(), false, false);
        while let Some(word) = words.first() {
            let text = word.to_string_lossy();
            let is_flag = text.starts_with('-') && text != "-";
            let ends_flags = ["--", "-args", "--args"].contains(&&*text);
            if ends_flags || (!is_flag && has_packages && !may_be_value) {
                break;
            }
            let known = is_flag.then(|| Flag::read(words)).flatten();
            words = &words[known.as_ref().map_or(1, |flag| flag.words.len())..];
            may_be_value = is_flag && known.is_none() && !text.contains('=');
            has_packages |= is_flag && (known.is_none() || !flags.packages.0.is_empty());
            match known {
                Some(flag) => flags.known.push(flag),
                None if has_packages => flags.passed.0.push(word.clone()),
                None => flags.packages.0.push(word.clone()),
            }
        }
        flags.passed.0.extend_from_slice(words);
        flags
    }

    /// Takes note of `GOFLAGS`, which the command line overrules.
    pub fn add_defaults(&mut self, goflags: &str) {
        let defaults = split_quoted(goflags).into_iter().filter_map(|word| Flag::read(&[word]));
        self.known.splice(..0, defaults.map(|flag| Flag { words: Vec::new(), ..flag }));
    }

    /// Empty if it is not given.
    pub fn value(&self, name: &str) -> &str {
        self.known.iter().rfind(|flag| flag.name == name).map_or("", |flag| &flag.value)
    }

    pub fn is_on(&self, name: &str) -> bool {
        !["", "0", "f", "false"].contains(&&*self.value(name).to_lowercase())
    }

    pub fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.is_on(name))
    }

    /// Another go command, with those of these flags that `is_kept`.
    pub fn start_of(&self, verb: &str, is_kept: impl Fn(&str) -> bool) -> Words {
        let kept = self.known.iter().filter(|flag| flag.name == "C" || is_kept(&flag.name));
        self.early.clone().with([verb]).with(kept.flat_map(|flag| &flag.words))
    }

    /// The rest of a `go test` command. `flag` ends its packages, so what the tests get joins none.
    pub fn end_of(&self, packages: Words, flag: OsString) -> Words {
        packages.with([flag]).with(&self.passed.0)
    }
}

impl Flag {
    /// `None` if go does not know the flag that `words` start with.
    fn read(words: &[OsString]) -> Option<Self> {
        let text = words[0].to_string_lossy();
        let text = text.trim_start_matches('-');
        let (name, attached) =
            text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
        let name = name.strip_prefix("test.").unwrap_or(name);
        let is_in = |names: &str| names.split(' ').any(|known| known == name);
        let (value, length) = match attached {
            _ if !is_in(SWITCHES) && !is_in(OPTIONS) => return None,
            Some(value) => (value.to_owned(), 1),
            None if is_in(SWITCHES) => ("true".to_owned(), 1),
            None => (words.get(1)?.to_string_lossy().into_owned(), 2),
        };
        Some(Self { name: name.to_owned(), value, words: words[..length].to_vec() })
    }
}

/// As go splits `-exec` and `GOFLAGS`: at spaces, but for words that start with a quote.
pub fn split_quoted(text: &str) -> Vec<OsString> {
    let (mut words, mut rest) = (Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let (word, after) = match rest.strip_prefix(['\'', '"']) {
            Some(quoted) => quoted.split_once(&rest[..1]).unwrap_or((quoted, "")),
            None => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
        };
        words.push(word.into());
        rest = after.trim_start();
    }
    words
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fuzz;

    fn words(line: &str) -> Words {
        Words(split_quoted(line))
    }

    fn parse(line: &str) -> Option<Flags> {
        Flags::parse(&TestCommand::of(&words(line)))
    }

    #[test]
    fn packages_are_told_from_values_and_from_what_the_tests_get() {
        for (line, packages, passed) in [
            ("-tags a ./x ./y -run b -v", "./x ./y", ""),
            ("./x -update golden -race data -short", "./x", "-update golden data -short"),
            ("-update ./x", "", "-update ./x"),
            ("./x -v data", "./x", "data"),
            ("--count=1 . -args -v", ".", "-args -v"),
        ] {
            let flags = parse(&format!("go test {line}")).unwrap();
            assert_eq!((flags.packages, flags.passed), (words(packages), words(passed)), "{line}");
        }
        assert!(parse("go run test").is_none() && parse("gofmt test").is_none());
    }

    #[test]
    fn the_command_line_overrules_goflags() {
        let mut flags = parse("go -C sub test -test.run 'A B' -short=false -tags=x").unwrap();
        flags.add_defaults("-short -run=C '-exec=a b'");
        assert_eq!(["run", "exec"].map(|name| flags.value(name)), ["A B", "a b"]);
        assert!(!flags.is_on("short"));
        assert_eq!(flags.start_of("list", |name| name == "tags"), words("-C sub list -tags=x"));
    }

    proptest! {
        #![proptest_config(fuzz::config())]

        #[test]
        fn any_line_keeps_its_packages_when_it_is_put_together_again(
            command in fuzz::command(
                "go test",
                "./x ./é -v -run -tags=a -test.count 2 -update -b=c -args -- -",
            ),
            goflags in fuzz::text("-short '-exec=a b' \"-run=é\" -tags"),
        ) {
            let mut flags = Flags::parse(&command).unwrap();
            flags.add_defaults(&goflags);
            let end = flags.end_of(flags.packages.clone(), "-exec=ours".into());
            let again = Words::of("go").with(flags.start_of("test", |_| true).0).with(end.0);
            prop_assert_eq!(
                Flags::parse(&TestCommand::of(&again)).unwrap().packages,
                flags.packages
            );
        }
    }
}
