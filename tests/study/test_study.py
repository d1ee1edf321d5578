"""What a study measures, against `order`, `score` and values worked out by hand."""

import re

import pytest
from harness import call, read_table, result, write_faults, write_subject, write_table

NINE = ["--technique", "T2,T3,T4,T5,T6,T7,T8,T9,risk", "--seeds", 20]


def values(study, **wanted):
    return [row for row in study["values"] if wanted.items() <= row.items()]


def left_out(study):
    return {what: omission for omission in study["left_out"] for what in omission["what"]}


def test_a_value_is_the_score_of_that_order_on_the_faults_of_that_class(tmp_path):
    suite = write_subject(tmp_path / "a", ["v1", "v2"], seed=1)
    study = result(tmp_path, "study", suite, *NINE, "--technique", "oracle")
    faults = read_table(suite / "faults.csv")
    checked = 0
    for hardness, most in [("hard", 2), ("moderate", 8), ("easy", 32)]:
        kept = [f for f in faults if sum(g["fault"] == f["fault"] for g in faults) <= most]
        write_table(suite / "faults.csv", "fault,test,change", [f.values() for f in kept])
        for technique in ["acov-func", "fi-tcov-stat-bdiff", "risk"]:
            for row in values(study, hardness=hardness, technique=technique):
                change = ["--change", row["version"]]
                order = call(suite, "order", ".", "-t", technique, *change).stdout
                options = [*change, "--fault-cost", row["fault_cost"]]
                score = result(suite, "score", ".", "--order", "-", *options, stdin=order)
                assert row["faults"] == score["faults"]
                assert [row["apfdc"], row["apfd"]] == pytest.approx([score["apfdc"], score["apfd"]])
                checked += 1
    assert checked >= 30
    for row in study["values"]:
        cell = {key: row[key] for key in ["version", "hardness", "fault_cost"]}
        assert row["apfdc"] <= values(study, technique="oracle", **cell)[0]["apfdc"] + 1e-12


def test_random_is_the_mean_of_its_seeds_and_counts_once(tmp_path):
    suite = write_faults(tmp_path, 20, {"f": [3, 4], "g": [9]})
    scores = []
    for seed in [7, 8, 9]:
        order = call(suite, "order", ".", "-t", "random", "--seed", seed).stdout
        scores.append(result(suite, "score", ".", "--order", "-", stdin=order)["apfdc"])
    study = result(suite, "study", ".", "--seed", 7, "--seeds", 3)
    [row] = values(study, technique="random", hardness="easy")
    assert row["apfdc"] == pytest.approx(sum(scores) / 3)


def test_random_comes_close_to_its_expected_wait(tmp_path):
    study = result(write_faults(tmp_path, 20, {"f": [3, 4]}), "study", ".")
    # The first of k marked tests among n is at (n + 1) / (k + 1) on average.
    assert values(study, technique="random")[0]["wait"] == pytest.approx(21 / 3, abs=0.4)


def test_classes_nest_at_the_thesis_s_thresholds(tmp_path):
    suite = write_faults(tmp_path, 80, {size: range(size) for size in [1, 2, 4, 5, 16, 17]})
    study = result(suite, "study", ".")
    counts = {"hard": 1, "moderate": 3, "easy": 5, "trivial": 1, "unrevealed": 0}
    assert study["subjects"][0]["faults"] == counts
    assert [row["faults"] for row in values(study, technique="native")] == [1, 3, 5]
    assert "trivial faults" in left_out(study)
    study = result(suite, "study", ".", "--keep-trivial")
    assert values(study, technique="native", hardness="all")[0]["faults"] == 6


def test_what_the_data_lacks_is_left_out_and_named(tmp_path):
    suite = write_faults(tmp_path, 40, {"f": [3, 4]})
    study = result(suite, "study", ".")
    lacking = {"test cost", "fault cost algorithm", "hard faults", "acov-stat", "fastest"}
    assert lacking | {"fi-acov-stat-bdiff", "recent-failure"} <= left_out(study).keys()
    assert [group["hardness"] for group in study["classes"]] == ["moderate", "easy"]
    assert study["questions"][0]["hardness"] == "moderate"
    assert [question["answer"] for question in study["questions"][1:]] == ["Left out."] * 5
    assert "no fault is hard" in call(suite, "study", ".", "--hardness", "hard", code=2).stderr


def test_a_suite_of_only_trivial_faults_is_studied_without_hardness(tmp_path):
    study = result(write_faults(tmp_path, 4, {"f": [3]}), "study", ".")
    assert [group["hardness"] for group in study["classes"]] == ["all"]
    assert "hardness" in left_out(study)


def test_a_subject_without_faults_or_time_is_named_and_alone_is_an_error(tmp_path):
    write_faults(tmp_path / "good", 10, {"f": [3]})
    write_faults(tmp_path / "faultless", 10, {})
    write_faults(tmp_path / "free", 10, {"f": [0]})
    write_table(tmp_path / "free/tests.csv", "test,cost", [(f"t{n}", 0) for n in range(10)])
    study = result(tmp_path, "study", "good", "faultless", "free")
    dropped = [it["subjects"] for it in study["left_out"] if it["what"] == ["the subject"]]
    assert dropped == [["faultless"], ["free"]]
    assert {row["subject"] for row in study["values"]} == {"good"}
    for subject in ["faultless", "free"]:
        assert "firstfail trial" in call(tmp_path, "study", subject, code=2).stderr


def test_a_subject_counts_once_and_namesakes_stay_apart(tmp_path):
    for parent in "ab":
        write_faults(tmp_path / parent / "suite", 10, {"f": [3]})
    assert "twice" in call(tmp_path, "study", "a/suite", "b/../a/suite", code=2).stderr
    study = result(tmp_path, "study", "a/suite", "b/suite")
    assert [subject["name"] for subject in study["subjects"]] == ["a/suite", "b/suite"]


def test_faults_that_every_version_shares_are_pointed_out(tmp_path):
    suite = write_faults(tmp_path, 10, {"f": [3], "g": [4]})
    changes = [(version, "m.py", 1, "modified") for version in ["v1", "v2"]]
    write_table(suite / "changes.csv", "change,file,line,kind", changes)
    assert "independence of versions" in left_out(result(suite, "study", "."))
    study = result(suite, "study", ".", "--each-fault")
    assert [version["version"] for version in study["versions"]] == ["f", "g"]
    assert "independence of versions" not in left_out(study)


def test_faults_that_no_order_can_tell_apart_are_one_version(tmp_path):
    suite = write_faults(tmp_path, 10, {"f": [3], "twin": [3], "g": [4]})
    study = result(suite, "study", ".", "--each-fault")
    assert [version["version"] for version in study["versions"]] == ["f", "g"]
    assert "twin faults" in left_out(study)


def test_a_random_profile_is_seeded_and_labelled_everywhere(tmp_path):
    for name in "ab":
        write_faults(tmp_path / name, 100, {"f": [3], "g": [4, 5, 6], "h": [70]})
    options = ["--random-profile", "--seeds", 5]
    first, beside_another, reseeded = (
        values(result(tmp_path, "study", *options, *more), subject="a")
        for more in [["a"], ["b", "a"], ["a", "--seed", 1]]
    )
    assert first == beside_another
    native = [
        [r["apfdc"] for r in rows if r["technique"] == "native"] for rows in (first, reseeded)
    ]
    assert native[0] != native[1]
    assert {(row["profile"], row["fault_cost"]) for row in first} == {("random", n) for n in "12"}
    text = call(tmp_path, "study", "a", *options, "--svg", "plots").stdout
    assert "profiles are random (seed 0)" in text
    plots = [path.read_text() for path in (tmp_path / "plots").iterdir()]
    assert len(plots) == 4
    assert all("random operational profiles" in plot for plot in plots)


def test_a_planted_winner_is_recommended_with_its_saving(tmp_path):
    """Only the ten cheap tests at the end reveal faults."""
    suite = write_faults(tmp_path, 100, {test: [test] for test in range(90, 100)})
    costs = [(f"t{test}", 10 if test < 90 else 1) for test in range(100)]
    write_table(suite / "tests.csv", "test,cost", costs)
    arguments = ["study", ".", "--each-fault", "-t", "fastest,oracle", "--seeds", 50]
    study = result(suite, *arguments)
    advice = study["recommendation"]
    [saving] = advice["savings"]
    assert advice["technique"] == "fastest"
    assert [saving[key] for key in ["native", "recommended", "saved"]] == [905.5, 5.5, 900]
    assert study["questions"][0]["answer"] == "Yes."
    last_line = call(suite, *arguments).stdout.splitlines()[-1]
    assert last_line.startswith("Use fastest: a fault shows after 0.604% of the suite's cost")


def test_no_technique_is_recommended_over_an_order_that_is_as_good(tmp_path):
    suite = write_faults(tmp_path, 10, {"f": [0]})
    assert result(suite, "study", ".")["recommendation"]["technique"] == "native"


def test_too_few_versions_decide_nothing(tmp_path):
    study = result(write_subject(tmp_path, ["v1", "v2", "v3", "v4"]), "study", ".", *NINE)
    assert {pair["outcome"] for it in study["classes"] for pair in it["pairs"]} == {"unclear"}


def test_the_files_hold_what_is_printed(tmp_path):
    write_subject(tmp_path / "=a", ["v|1", "<b>v2"], sizes=(1, 2, 5))
    (tmp_path / "docs").mkdir()
    files = ["--csv", "raw.csv", "--markdown", "docs/study.md", "--svg", "plots"]
    study = result(tmp_path, "study", "=a", *NINE, *files)
    rows = read_table(tmp_path / "raw.csv")
    assert [float(row["apfdc"]) for row in rows] == [row["apfdc"] for row in study["values"]]
    assert list(rows[0]) == list(study["values"][0])
    assert rows[0]["subject"] == "'=a"
    markdown = (tmp_path / "docs/study.md").read_text()
    assert r"| v\|1 |" in markdown
    assert r"| \<b\>v2 |" in markdown
    images = re.findall(r"!\[.*?\]\(<(.*?)>\)", markdown)
    assert [(tmp_path / "docs" / image).exists() for image in images] == [True] * 7
    brief, full = (call(tmp_path, "study", "=a", *NINE, *more).stdout for more in [[], ["--full"]])
    appendix = [f"(Table A.{number})" for number in range(1, 7)]
    assert all(table in full and table in markdown and table not in brief for table in appendix)
    best = study["classes"][0]["techniques"][0]
    assert re.search(rf"{best['technique']} +{100 * best['mean']:.2f} ", brief)
