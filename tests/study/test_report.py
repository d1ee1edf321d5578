"""`report`, after real runs of pytest and after imports."""

from harness import call, result, run_tests, write_project

CART = """\
def total(prices):
    return sum(prices)


def discount(price):
    return price - 1
"""
TESTS = """\
import cart


def test_total():
    assert cart.total([1, 2]) == 3


def test_discount():
    assert cart.discount(5) == 4
"""


def learned(folder):
    write_project(folder, {"cart.py": CART, "test_cart.py": TESTS})
    run_tests(folder)
    return folder


def steps(report):
    return [(it["test"].split("::")[1], it["status"]) for it in report["last_run"]["order"]]


def import_runs(folder, runs):
    """Each run gives each test's time, and the elements inside its case."""
    write_project(folder, {})
    for day, run in enumerate(runs, start=1):
        cases = "".join(
            f'<testcase name="{name}" time="{time}">{inner}</testcase>'
            for name, (time, inner) in run.items()
        )
        start = f'<testsuite timestamp="2026-01-{day:02}T00:00:00">'
        (folder / f"{day}.xml").write_text(f"{start}{cases}</testsuite>")
    call(folder, "import", "--runs", "per-file", *folder.glob("*.xml"))


def test_the_reasons_outlive_the_run_that_settled_them(tmp_path):
    project = learned(tmp_path)
    (project / "cart.py").write_text(CART.replace("price - 1", "-1 + price"))
    expected = result(project, "why")["tests"][0]["summary"]
    run_tests(project)
    assert result(project, "why")["moved"] == 0
    report = result(project, "report")
    first, second = report["last_run"]["order"]
    assert steps(report) == [("test_discount", "pass"), ("test_total", "pass")]
    assert first["reasons"][0] == "runs 1 changed line of cart.py:discount"
    assert expected.startswith("; ".join(first["reasons"]))
    assert (first["moved"], report["last_run"]["changed_files"]) == (True, ["cart.py"])
    assert second["seconds"] is not None
    assert first["reasons"][0] in call(project, "report").stdout


def test_a_stopped_run_shows_its_failure_and_what_did_not_run(tmp_path):
    project = learned(tmp_path)
    (project / "cart.py").write_text(CART.replace("sum(prices)", "0"))
    run_tests(project, "-x", code=1)
    report = result(project, "report")
    assert steps(report) == [("test_total", "fail"), ("test_discount", "not run")]
    assert report["last_run"]["exit_code"] == 1
    assert 0 < report["last_run"]["first_failure"] <= report["last_run"]["seconds"]
    assert report["flipping"] == []


def test_new_code_is_a_gap_only_without_a_test(tmp_path):
    project = learned(tmp_path)
    added = "\n\ndef tax(price):\n    return price\n\n\ndef refund(price):\n    return -price\n\n"
    test = "\n\ndef test_tax():\n    import extra\n    assert cart.tax(extra.used()) == 1\n"
    extra = "def used():\n    return 1\n\n\ndef unused():\n    return 2\n"
    files = {"cart.py": CART + added, "test_cart.py": TESTS + test, "extra.py": extra}
    write_project(project, files | {"notes.txt": "x"})
    run_tests(project)
    gaps = [tuple(gap.values()) for gap in result(project, "report")["uncovered"]]
    assert gaps == [("cart.py", "refund", [14]), ("extra.py", "unused", [6]), ("notes.txt", "", [])]
    # The lines of that run would now be off by one.
    (project / "extra.py").write_text("# Extras.\n" + extra.replace("2", "3"))
    gaps = result(project, "report")["uncovered"]
    assert [gap["lines"] for gap in gaps if gap["file"] == "extra.py"] == [[7]]


def test_an_order_dependent_test_is_named(tmp_path):
    tests = (
        "import cart\n\nstate = []\n\n\ndef test_prepares():\n    state.append(5)\n\n\n"
        "def test_relies():\n    assert cart.discount(5) == 4\n    assert state\n"
    )
    write_project(tmp_path, {"cart.py": CART, "test_cart.py": tests})
    run_tests(tmp_path)
    (tmp_path / "cart.py").write_text(CART.replace("price - 1", "-1 + price"))
    run_tests(tmp_path)
    report = result(tmp_path, "report")
    [found] = report["order_dependent"]
    assert found == {"test": "test_cart.py::test_relies", "cause": "needs an earlier test"}
    assert report["last_run"]["first_failure"] is None


def test_a_verdict_that_changes_without_an_edit_is_pointed_out(tmp_path):
    project, switch = tmp_path / "project", tmp_path / "switch"
    project.mkdir()
    test = f"import os\n\n\ndef test_moody():\n    assert not os.path.exists({str(switch)!r})\n"
    write_project(project, {"test_moody.py": test})
    switch.touch()
    run_tests(project, code=1)
    switch.unlink()
    run_tests(project)
    [moody] = result(project, "report")["flipping"]
    assert (moody["flips_without_edit"], moody["failed"], moody["runs"]) == (1, 1, 2)


def test_imported_runs_give_slow_and_flaky_tests_but_no_order(tmp_path):
    def run(day):
        return {
            "quick": (1, ""),
            "retried": (2, "<flakyFailure/>" if day < 2 else ""),
            "blinking": (3, "<failure/>" * (day % 2)),
            "broken-once": (14, "<failure/>" * (day == 2)),
            "skipped": (0, "<skipped/>"),
        }

    import_runs(tmp_path, [run(day) for day in range(6)])
    report = result(tmp_path, "report")
    slow = [(it["test"], it["seconds"], it["cumulative_share"]) for it in report["slow"]]
    assert slow == [
        ("broken-once", 14, 0.7),
        ("blinking", 3, 0.85),
        ("retried", 2, 0.95),
        ("quick", 1, 1),
    ]
    assert [(it["test"], it["flaky"], it["runs"]) for it in report["flaky"]] == [("retried", 2, 6)]
    assert [(it["test"], it["breaks"]) for it in report["flipping"]] == [("blinking", 3)]
    assert report["uncovered"] is None
    text = call(tmp_path, "report", "--top", 2).stdout
    assert "1 failed, 3 passed, 1 skipped. It came from a report" in text
    assert "… and 3 more." in text


def test_without_a_store_it_says_how_to_make_one(tmp_path):
    write_project(tmp_path, {})
    assert "firstfail run" in call(tmp_path, "report", code=2).stderr
    assert not (tmp_path / ".firstfail").exists()
