"""Every statistic of a study, worked out again from its raw values by SciPy and statsmodels."""

import numpy as np
import pandas as pd
import pytest
from harness import read_table, result, write_subject
from scipy import linalg, stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import AnovaRM
from statsmodels.stats.multitest import multipletests

BLOCK = ["subject", "version"]
T = dict(
    enumerate(
        ["random", "tcov-stat", "tcov-func", "acov-stat", "acov-func"]
        + [f"fi-{kind}-bdiff" for kind in ["tcov-func", "tcov-stat", "acov-func", "acov-stat"]],
        start=1,
    )
)
OPTIONS = ["--technique", "T2,T3,T4,T5,T6,T7,T8,T9,risk", "--seeds", 10]


def close(value):
    return pytest.approx(value, rel=1e-6, abs=1e-10)


@pytest.fixture(scope="module")
def subjects(tmp_path_factory):
    """Unbalanced: the subjects differ in versions, and `c` cannot be ordered by T6 to T9."""
    folder = tmp_path_factory.mktemp("subjects")
    for seed, (name, count) in enumerate([("a", 9), ("b", 6), ("c", 3)]):
        write_subject(folder / name, [f"v{number}" for number in range(count)], seed)
    (folder / "c/changes.csv").unlink()
    return [folder / name for name in "abc"]


@pytest.fixture(scope="module")
def study(subjects):
    return result(subjects[0], "study", *subjects, *OPTIONS)


@pytest.fixture(scope="module")
def by_fault(subjects):
    return result(subjects[0], "study", *subjects, *OPTIONS, "--each-fault")


def table(study, hardness, fault_cost="1", value="apfdc"):
    rows = pd.DataFrame(study["values"])
    rows = rows[(rows.hardness == hardness) & (rows.fault_cost == fault_cost)]
    return rows.pivot(index=BLOCK, columns="technique", values=value)


def signed_rank_p(differences):
    signed = differences[differences != 0]
    if len(signed) > 50:
        return stats.wilcoxon(signed, method="asymptotic", correction=False).pvalue
    if len(set(abs(signed))) == len(signed):
        return stats.wilcoxon(signed, method="exact").pvalue if len(signed) else 1
    # SciPy's exact method ignores ties, so the sums of ranks are counted as a polynomial.
    doubled = (2 * stats.rankdata(abs(signed))).astype(int)
    ways = np.ones(1)
    for rank in doubled:
        ways = np.convolve(ways, [0.5, *[0] * (rank - 1), 0.5])
    smaller = min(doubled[signed > 0].sum(), doubled[signed < 0].sum())
    return min(1, 2 * ways[: smaller + 1].sum())


def check_paired(ours, first, second):
    differences = (first - second).dropna().round(12)
    first, second = first[differences.index].round(12), second[differences.index].round(12)
    differences = differences.to_numpy()
    assert [ours["n"], ours["difference"]] == close([len(differences), differences.mean()])
    assert [ours["wins"], ours["losses"]] == [sum(differences > 0), sum(differences < 0)]
    assert ours["p_wilcoxon"] == close(signed_rank_p(differences))
    assert ours["a12"] == close(stats.mannwhitneyu(first, second).statistic / len(first) ** 2)
    if differences.any():
        test = stats.ttest_1samp(differences, 0)
        assert [ours["p"], *ours["interval"]] == close([test.pvalue, *test.confidence_interval()])
        signed = differences[differences != 0]
        ranks = stats.rankdata(abs(signed))
        assert ours["rank_biserial"] == close(ranks @ np.sign(signed) / ranks.sum())


def check_family(family, firsts, seconds):
    for pair in family:
        check_paired(pair, firsts[pair["first"]], seconds[pair["second"]])
        significant = pair["p_holm"] < 0.05
        direction = "better" if pair["difference"] > 0 else "worse"
        size = "even" if max(map(abs, pair["interval"])) <= 0.05 else "unclear"
        assert pair["outcome"] == (direction if significant else size)
    for key in ["p", "p_wilcoxon"]:
        corrected = multipletests([pair[key] for pair in family], method="holm")[1]
        assert [pair[f"{key}_holm"] for pair in family] == close(list(corrected))


def check_anova(effects, rows, block, factors):
    rows = rows.groupby([block, *factors], as_index=False).apfdc.mean()
    theirs = AnovaRM(rows, "apfdc", block, factors).fit().anova_table
    assert [effect["name"].replace(" \N{MULTIPLICATION SIGN} ", ":") for effect in effects] == list(
        theirs.index
    )
    wide = rows.pivot(index=block, columns=factors, values="apfdc").sort_index(axis=1)
    for effect, (name, (f, own, residual, p)) in zip(effects, theirs.iterrows(), strict=True):
        assert [effect["f"], *effect["freedom"]] == close([f, own, residual])
        assert effect["p_uncorrected"] == close(p)
        assert effect["eta_squared"] == close(f * own / (f * own + residual))
        contrasts = np.ones((1, 1))
        for factor in factors:
            levels = rows[factor].nunique()
            part = linalg.helmert(levels) if factor in name else np.ones((1, levels))
            contrasts = np.kron(contrasts, part)
        roots = linalg.eigvalsh(contrasts @ wide.cov().to_numpy() @ contrasts.T)
        epsilon = roots.sum() ** 2 / (own * (roots**2).sum())
        assert effect["epsilon"] == close(epsilon)
        assert effect["p"] == close(stats.f.sf(f, own * epsilon, residual * epsilon))


def long_rows(study, anova):
    rows = pd.DataFrame(study["values"]).rename(columns={"fault_cost": "algorithm"})
    rows = rows[rows.technique.isin(anova["techniques"])]
    return rows.assign(block=rows.subject + rows.version)


def complete(rows):
    sizes = rows.groupby("block").block.transform("size")
    return rows[sizes == sizes.max()]


def test_boxes_have_numpy_s_quartiles_and_tukey_s_whiskers(study):
    for group in study["classes"]:
        for standing in group["techniques"]:
            column = table(study, group["hardness"])[standing["technique"]].dropna()
            ours, quartiles = standing["values"], np.quantile(column, [0.25, 0.5, 0.75])
            assert [ours["mean"], ours["deviation"]] == close([column.mean(), column.std()])
            assert ours["quartiles"] == close(list(quartiles))
            reach = 1.5 * stats.iqr(column)
            within = column.between(quartiles[0] - reach, quartiles[2] + reach)
            assert ours["outliers"] == close(sorted(column[~within]))
            ends = [*column[within], *quartiles]
            assert ours["whiskers"] == close([min(ends), max(ends)])


def test_a_mean_that_lacks_versions_is_the_least_squares_mean(study):
    rows = table(study, "easy").stack().rename("apfdc").reset_index()
    model = ols("apfdc ~ technique + block", rows.assign(block=rows.subject + rows.version)).fit()
    fitted = model.predict(rows.assign(block=rows.subject + rows.version))
    ours = {standing["technique"]: standing for standing in study["classes"][2]["techniques"]}
    assert ours[T[9]]["values"]["n"] < study["classes"][2]["versions"]
    means = {technique: standing["mean"] for technique, standing in ours.items()}
    assert means == close(fitted.groupby(rows.technique).mean().to_dict())


def test_techniques_within_a_class_have_statsmodels_s_anova_and_scipy_s_friedman(study):
    assert len(study["classes"]) == 3
    for group in study["classes"]:
        anova = group["anova"]
        rows = long_rows(study, anova)
        rows = complete(rows[(rows.hardness == group["hardness"]) & (rows.algorithm == "1")])
        assert anova["versions"] == rows.block.nunique()
        check_anova(anova["by_version"], rows, "block", ["technique"])
        check_anova(anova["by_subject"], rows, "subject", ["technique"])
        wide = rows.pivot(index="block", columns="technique", values="apfdc").round(12)
        test = stats.friedmanchisquare(*wide.to_numpy().T)
        assert [anova["friedman"]["chi_squared"], anova["friedman"]["p"]] == close(list(test))


def test_all_three_factors_have_statsmodels_s_anova(study):
    rows = complete(long_rows(study, study["factorial"]))
    factors = ["technique", "hardness", "algorithm"]
    check_anova(study["factorial"]["by_version"], rows, "block", factors)


def test_pairs_have_scipy_s_tests_and_holm_s_correction(study, by_fault):
    hard = study["classes"][0]
    assert len(hard["pairs"]) == 11 * 10 / 2
    for family in [hard["pairs"], hard["against_random"]]:
        check_family(family, table(study, "hard"), table(study, "hard"))
    many = by_fault["classes"][2]["against_random"]
    assert max(pair["wins"] + pair["losses"] for pair in many) > 50
    check_family(many, table(by_fault, "easy"), table(by_fault, "easy"))


@pytest.mark.parametrize(
    ("number", "pairs"),
    [
        (1, [(4, 1), (5, 1), (9, 1)]),
        (3, [(4, 2), (5, 3), (8, 6), (9, 7)]),
        (4, [(2, 3), (4, 5), (7, 6), (9, 8)]),
        (5, [(6, 3), (7, 2), (8, 5), (9, 4)]),
        (6, [(number, number) for number in range(1, 10)]),
    ],
)
def test_a_question_is_tested_on_one_value_for_each_version(study, number, pairs):
    ours = study["questions"][number - 1]["evidence"]
    firsts, seconds = table(study, "hard", "2" if number == 6 else "1"), table(study, "hard")
    sides = [pd.DataFrame({"y": firsts[T[y]], "x": seconds[T[x]]}) for y, x in pairs]
    points = pd.concat(sides).dropna()
    leads = (points.y - points.x).round(12)
    shares = [(leads > 0).mean(), (leads < 0).mean(), (leads.abs() <= 0.05).mean()]
    assert [ours["above"], ours["below"], ours["near"]] == close(shares)
    versions = points.groupby(BLOCK).mean()
    check_paired(ours["by_version"], versions.y, versions.x)
    means = versions.groupby("subject").mean()
    check_paired(ours["by_subject"], means.y, means.x)
    assert len(ours["pairs"]) == len(pairs)
    check_family(ours["pairs"], firsts, seconds)


def test_hardness_is_tested_fault_by_fault_within_subjects(subjects, study, by_fault):
    wide = table(by_fault, "easy")
    faults = (wide[[T[4], T[5], T[9]]].mean(axis=1) - wide.random).rename("lead").reset_index()
    rows = [(it.name, row["fault"]) for it in subjects for row in read_table(it / "faults.csv")]
    faults["share"] = [rows.count(key) for key in wide.index]
    faults[["lead", "share"]] = faults[["lead", "share"]].round(12).rank()
    model = ols("lead ~ share + subject", faults).fit()
    t = model.tvalues["share"]
    theirs = {"n": len(faults), "rho": t / np.sqrt(t**2 + model.df_resid)}
    theirs["p"] = model.pvalues["share"]
    assert study["questions"][1]["evidence"]["correlation"] == close(theirs)


def test_the_recommendation_is_also_judged_on_versions_held_out(study):
    wide, advice = table(study, "easy").dropna(axis=1), study["recommendation"]
    costs = pd.Series({subject["name"]: subject["cost"] for subject in study["subjects"]})
    shares = table(study, "easy", value="wait").div(costs, axis=0, level="subject")
    assert advice["technique"] == wide.mean().idxmax()
    assert advice["share"] == close(shares[advice["technique"]].mean())
    held_out = [shares.loc[block, wide.drop(block).mean().idxmax()] for block in wide.index]
    assert advice["held_out_share"] == close(np.mean(held_out))
