"""Debian's cJSON under CTest, and its sed under the custom runner."""

from .case import Case

_FETCH = "apt-get source --download-only {}; dpkg-source -x *.dsc project; cd project\n"
_CMAKE = (
    "cmake -B build -DENABLE_CJSON_UTILS=ON -DENABLE_CUSTOM_COMPILER_FLAGS=OFF"
    " -DCMAKE_POLICY_VERSION_MINIMUM=3.5"
)
# Debian's patches make the generated files look out of date.
_MAKE = "make -s -j2 AUTOCONF=: AUTOMAKE=: ACLOCAL=: AUTOHEADER=: MAKEINFO=: --old-file=doc/sed.1"
_SED_SETTINGS = r"""
command = ["make", "check-TESTS"]

[runner]
list = ["make", "-s", "--eval", 'list: ; @printf "%s\n" $(TESTS)', "list"]
run = ["make", "-s", "check-TESTS", "TESTS={test}", "VERBOSE=1"]
skip-line = "SKIP: {test}"
coverage = "gcov"
"""

CASES = [
    Case(
        name="cjson",
        setup=_FETCH.format("cjson"),
        coverage_build=f"{_CMAKE} -DCMAKE_C_FLAGS=--coverage; cmake --build build -j2",
        build=f"{_CMAKE} -DCMAKE_C_FLAGS=; cmake --build build -j2",
        command=("ctest", "--test-dir", "build"),
        verdict=r"Test +#\d+: (\S+) \.+ *(?:\*\*\*)?(\w+)",
        failure=r"\*\*\*(?:Failed|Exception)",
        breaking=(
            ("cJSON.c", "strcmp(a->valuestring, b->valuestring) == 0", "a->valuestring"),
            ("cJSON.c", "second_code < 0xDC00", "second_code > 0xDC00"),
            ("cJSON_Utils.c", "destination[1] = '1'", "destination[1] = '0'"),
        ),
        harmless=("cJSON.c", "        size++;", "        size += 1;"),
    ),
    Case(
        name="sed",
        setup=_FETCH.format("sed")
        + f"./configure -q --disable-nls CFLAGS='-O0 -w'; {_MAKE} check SUBDIRS=. TESTS=\n"
        # It expects to be refused a write, which root never is.
        + "sed -i '2i test $(id -u) = 0 && exit 77' testsuite/panic-tests.sh\n"
        + "printf '*.o\\n*.gc??\\n*.log\\n*.trs\\n.deps/\\n/sed/sed\\n' > .gitignore\n"
        + f"cat > firstfail.toml <<'END'{_SED_SETTINGS}END",
        coverage_build=f"rm sed/*.o; {_MAKE} sed/sed CFLAGS='-O0 -w --coverage'; rm sed/*.o",
        build=f"{_MAKE} sed/sed",
        command=("make", "check-TESTS"),
        verdict=r"^(PASS|FAIL|SKIP): (testsuite/\S+\.(?:sh|pl))",
        failure=r"^FAIL: ",
        breaking=(
            ("sed/execute.c", "wc = towlower (wc);", "wc = towupper (wc);"),
            ("sed/execute.c", "(unsigned long)input->line_number,", "(unsigned long)0,"),
            ("sed/sed.c", "buffer_delimiter = 0;", "buffer_delimiter = 1;"),
        ),
        harmless=("sed/execute.c", "wc = towlower (wc);", "wc = (towlower (wc));"),
    ),
]
