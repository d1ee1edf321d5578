//! What a `testcase` element is called.

/// The producers whose reports need rules of their own.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Producer {
    /// pytest, under its default suite name.
    Pytest,
    /// cargo-nextest.
    Nextest,
    /// Jest, Mocha or Vitest, whose tests can share a title.
    JavaScript,
    /// Any other, or one of those under another name.
    #[default]
    Unknown,
}

impl Producer {
    /// The producer that gives a `testsuites` or `testsuite` element this name. nextest's name is
    /// a setting, but it alone gives its report a `uuid`.
    pub(super) fn of_suite(name: &str, has_uuid: bool) -> Self {
        let extension = name.rsplit_once('.').map(|(_, extension)| extension);
        match (name, extension) {
            ("pytest" | "pytest tests", _) => Self::Pytest,
            _ if has_uuid || name == "nextest-run" => Self::Nextest,
            ("jest tests" | "Mocha Tests" | "vitest tests", _)
            | (_, Some("js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx")) => Self::JavaScript,
            _ => Self::Unknown,
        }
    }
}

/// The names of a `testcase` element. A missing one is empty.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Case {
    /// Who wrote the report.
    pub producer: Producer,
    /// The `name` of the enclosing `testsuite`.
    pub suite: String,
    /// Its `file`, or else the enclosing suite's.
    pub file: String,
    /// Its `classname`.
    pub class: String,
    /// Its `name`.
    pub name: String,
}

impl Case {
    /// An id from the report alone: `file::class::name`, without the parts that add nothing.
    pub fn id(&self) -> String {
        // An absolute path differs from machine to machine.
        let file_name = self.file.rsplit(['/', '\\']).next().unwrap_or_default();
        let is_absolute = self.file.starts_with('/') || self.file.get(1..2) == Some(":");
        let stem = file_name.split('.').next().unwrap_or_default();
        let class = if self.class.is_empty() { &self.suite } else { &self.class };
        let place = match self.producer {
            Producer::JavaScript if self.file.is_empty() => &self.suite,
            _ if class.contains(stem) && self.producer != Producer::JavaScript => "",
            _ if is_absolute => file_name,
            _ => &self.file,
        };
        let mut parts = vec![place, class, &self.name];
        parts.retain(|part| !part.is_empty());
        parts.dedup();
        parts.join("::")
    }

    /// Whether it stands for a build, a collection or a set-up step.
    pub(super) fn is_pseudo_test(&self) -> bool {
        let name = self.name.as_str();
        let is_hook = |hook: &str| {
            name.strip_prefix(hook).is_some_and(|rest| rest.is_empty() || rest.starts_with(" ("))
        };
        // Surefire reports a failed class set-up without a name.
        name.is_empty()
            // pytest
            || self.class == "pytest" && name == "internal"
            // unittest
            || ["setUpClass", "tearDownClass", "setUpModule", "tearDownModule"].into_iter().any(is_hook)
            // JUnit and Gradle
            || matches!(name, "initializationError" | "executionError" | "classMethod")
            // go-junit-report
            || matches!(name, "[build failed]" | "[setup failed]")
            // nextest
            || self.class.starts_with("@setup-script:")
            // jest-junit
            || self.class == "Test suite failed to run"
            // Mocha
            || name.contains(" all\" hook") || name.contains(" each\" hook")
    }

    /// Whether the message of its `error` or `skipped` child shows it to be such a step.
    pub(super) fn is_pseudo_test_by(&self, message: &str) -> bool {
        // pytest
        matches!(message, "collection failure" | "collection skipped")
            // go-junit-report
            || self.name == "Failure" && message == "Runtime error"
    }
}
