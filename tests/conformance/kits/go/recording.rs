//! Coverage from one run of each package.

use super::own::{file, timeless, with_flags};
use super::*;
use crate::project::Project;

crate::scenarios![[go_test]:
    one_run_tells_every_kind_of_test_apart,
    a_cached_result_counts_for_the_tests_that_get_it,
    a_test_that_probes_break_is_forgiven_and_then_recorded_apart,
    vet_and_the_build_decide_as_they_do_without_probes,
    a_child_of_the_same_binary_hides_no_other_program,
];

/// Saved with a byte order mark. No test of this package enters `Early` or `Late`.
const PARTS: &str = "\u{feff}package parts

type maker interface{ Make() int }
type early struct{}

var made = maker(early{}).Make()

func (early) Make() int {
	return 10
}

func Plain() int {
	return 11
}

func Paused() int {
	return 12
}

func Shown() int {
	return 13
}

func Seeded() int {
	return 14
}

func Late() int {
	return 15
}

//line parts.y:900
func Generated() int {
	return 16
}
";

const INSIDE: &str = r#"package parts

import (
	"fmt"
	"os"
	"testing"
)

func Log(name string) {
	file, _ := os.OpenFile(os.Getenv("TEST_LOG"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	fmt.Fprintln(file, name, os.Getpid())
}

func TestMain(m *testing.M) {
	code := m.Run()
	Late()
	os.Exit(code)
}

func TestPaused(t *testing.T) {
	t.Parallel()
	Log("paused")
	t.Run("later", func(t *testing.T) {
		t.Parallel()
		Paused()
	})
}

func TestPlain(*testing.T) {
	Log("plain")
	Plain()
}
"#;

const OUTSIDE: &str = r#"package parts_test

import (
	"fmt"
	"testing"

	"example.com/store/parts"
)

func TestGenerated(_ *testing.T) {
	parts.Log("generated")
	parts.Generated()
}

func FuzzSeeded(f *testing.F) {
	parts.Log("seeded")
	f.Add(1)
	f.Fuzz(func(*testing.T, int) { parts.Seeded() })
}

func Example() {
	parts.Log("shown")
	fmt.Println(parts.Shown() > 0)
	// Output: true
}
"#;

/// Each test's name, and the functions of `parts.go` that it is known to depend on.
fn entered(project: &Project) -> Vec<String> {
    let units = project.exported("units.csv");
    let function = |unit: &str| {
        let row = units.lines().find(|row| row.starts_with(&format!("{unit},")))?;
        row.contains("parts/parts.go").then(|| row.rsplit(',').next())?
    };
    let (tests, coverage) = (project.exported("tests.csv"), project.exported("coverage.txt"));
    let entered = tests.lines().skip(1).zip(coverage.lines()).map(|(test, units)| {
        let mut functions: Vec<&str> = units.split(' ').filter_map(function).collect();
        functions.dedup();
        format!("{} {}", test.split([':', ',']).nth(2).unwrap(), functions.join(" "))
    });
    entered.collect()
}

fn one_run_tells_every_kind_of_test_apart(kit: &'static dyn Kit) {
    let mut project = Project::new(kit, &[]);
    project.write("parts/parts.go", PARTS);
    project.write("parts/inside_test.go", INSIDE);
    project.write("parts/outside_test.go", OUTSIDE);
    with_flags(&mut project, "-v -count=1 ./...");
    let (bare, ran) = (project.bare(), project.wrapped("record").says("coverage of 5 tests"));
    assert_eq!((timeless(&ran), &ran.started), (timeless(&bare), &bare.started));

    assert_eq!(
        entered(&project),
        [
            "TestPaused early.Make Paused Late",
            "TestPlain early.Make Plain Late",
            "TestGenerated early.Make Late Generated",
            "FuzzSeeded early.Make Seeded Late",
            "Example early.Make Shown Late",
        ]
    );
}

const CACHES: &str = "package parts

import (
	\"encoding/json\"
	\"sync\"
)

type label int

type shelf struct {
	start sync.Once
	top   *int
	sizes sync.Map
}

var (
	common  shelf
	squares = map[int]int{}
	table   []label
)

func (s *shelf) Top() int {
	if s.top != nil {
		return *s.top
	}
	s.top = measure()
	return *s.top
}

func (s *shelf) Open() {
	s.start.Do(unlock)
}

func (s *shelf) Size(key int) {
	if _, has := s.sizes.Load(key); !has {
		s.sizes.Store(key, weigh(key))
	}
}

func Square(key int) {
	if squares[key] == 0 {
		squares[key] = key * key * unit()
	}
	if key > 1 {
		aside()
	}
}

func Table() {
	if table == nil {
		makeTable()
	}
}

func makeTable() {
	table = []label{}
	json.Unmarshal([]byte(`[1]`), &table)
}

func (*label) UnmarshalJSON([]byte) error { return nil }

func weigh(key int) int {
	if key > 1 {
		return heavy()
	}
	return 1
}

func measure() *int { return new(int) }
func unlock()       {}
func heavy() int    { return 2 }
func unit() int     { return 1 }
func aside()        {}
";

fn a_cached_result_counts_for_the_tests_that_get_it(kit: &'static dyn Kit) {
    let project = Project::new(kit, &[]);
    let tests = [
        ("First", "common.Top(); common.Open(); common.Size(2); Square(1); Square(2); Table()"),
        ("Field", "common.Top()"),
        ("Once", "common.Open()"),
        ("Keyed", "common.Size(1); common.Size(2)"),
        ("Global", "Square(1)"),
        ("Helper", "Table()"),
    ];
    let tests = tests.map(|(name, body)| format!("func Test{name}(*testing.T) {{ {body} }}\n"));
    project.write("parts/parts.go", CACHES);
    project.write(
        "parts/a_test.go",
        &format!("package parts\nimport \"testing\"\n{}", tests.concat()),
    );
    project.learn();
    assert_eq!(
        entered(&project)[1..],
        [
            "TestField shelf.Top measure",
            "TestOnce shelf.Open unlock",
            "TestKeyed shelf.Size weigh heavy",
            "TestGlobal Square unit",
            "TestHelper Table makeTable label.UnmarshalJSON",
        ]
    );
}

fn a_test_that_probes_break_is_forgiven_and_then_recorded_apart(kit: &'static dyn Kit) {
    let project =
        Project::new(kit, &[("a", &[("a1_price", &[Step::Check("price")]), ("a2", &[])])]);
    // An overlay also replaces what is embedded.
    let body = "if saved, _ := os.ReadFile(\"own_test.go\"); string(saved) != own { t.Fail() }";
    let text = file("a", "_ \"embed\"; \"os\"", "Test_own", body);
    project.write("tests/a/own_test.go", &(text + "\n//go:embed own_test.go\nvar own string\n"));
    project.wrapped("record").passes().says("Test_own");
    project.wrapped("record").passes().never_says("Test_own").says("coverage of 3 tests");
    project.edit("shop", "101", "100 + 1");
    project.run("--affected").passes().ran_only(&["a1_price"]).says("2 passed");
}

fn vet_and_the_build_decide_as_they_do_without_probes(kit: &'static dyn Kit) {
    let mut project = Project::new(kit, &[]);
    with_flags(&mut project, "./...");
    project.write("a/a_test.go", &file("a", "", "Testlower", ""));
    project.wrapped("record").fails().says("malformed name");

    project.write("a/a_test.go", &file("a", "", "TestUpper", ""));
    // The declarations of its marks cannot do without this type.
    project.write("b/b.go", "package b\n\nconst byte = 1\n\nfunc F() {}\n");
    project.wrapped("record").passes().says("runs unchanged");
}

fn a_child_of_the_same_binary_hides_no_other_program(kit: &'static dyn Kit) {
    let project = Project::new(kit, &[]);
    let body = "run(os.Args[0], \"-test.run=^$\")\n\trun(\"true\")";
    let helper = "\nfunc run(words ...string) {\n\texec.Command(words[0], words[1:]...).Run()\n}\n";
    project.write("a/a_test.go", &(file("a", "\"os\"; \"os/exec\"", "TestBoth", body) + helper));
    project.write("a_test.go", &file("store", "", "TestPrice", "Price()"));
    project.learn();
    project.edit("depot", "202", "203");
    project.run("--affected").passes().says("1 passed, 1 left out");
}
