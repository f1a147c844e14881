import json
from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm

from benchmarks.study import PLANTED, as_events, as_table, coverage, simulate
from detectors.labels import EMOTIONS
from detectors.problems import Problem
from live.archive.study import sources
from live.archive.study.findings import find
from live.archive.study.page import as_page
from live.archive.study.paths import fit_paths
from live.archive.study.table import PREVIOUS, tabulate
from live.archive.study.wording import against_published, as_text


def simulated(clients, sessions=3, exchanges=12):
    random = np.random.default_rng(1)
    logs = [map(json.dumps, as_events(one, random)) for one in simulate(random, clients, sessions, exchanges)]
    return tabulate([sources.from_log(str(number), log) for number, log in enumerate(logs)])


@pytest.fixture(scope="module")
def table():
    return simulated(20)


def changed(table, **columns):
    shaped = {name: np.broadcast_to(values, table.client.shape) * 1.0 for name, values in columns.items()}
    return replace(table, columns=table.columns | shaped)


def explained(table):
    """The findings and their notes, once it is shown that they can be laid out."""
    findings = find(table)
    assert "nan" not in as_text(findings) + as_page(findings)
    return findings, " ".join(findings.notes)


def test_planted_effects_are_recovered():
    model = fit_paths(as_table(simulate(np.random.default_rng(0), 600)), [])
    assert [path.b for path in model.paths] == pytest.approx(PLANTED.ravel(), abs=0.025)
    assert [against_published(path) for path in model.paths] == [
        *["holds"] * 6,
        "none published",
        "holds",
        "holds",
    ]


def test_the_intervals_hold_the_planted_effects_about_95_times_in_100():
    _, _, held = coverage(clients=12, studies=60)
    assert 0.91 < held.mean() < 0.985


def test_events_give_the_same_paths_as_the_numbers_they_were_made_from(table):
    direct = fit_paths(as_table(simulate(np.random.default_rng(1), 20, 3, 12)), []).paths
    assert [path.beta for path in find(table).paths] == pytest.approx(
        [path.beta for path in direct], abs=1e-3
    )


def test_the_paths_equal_statsmodels_own_clustered_fit(table):
    columns = table.columns
    causes = [columns[name] for name in ("empathy", "exploration", *PREVIOUS)]
    causes += [np.log1p(columns["client_words"]), np.log1p(columns["therapist_words"])]
    causes += [np.nan_to_num(columns["rapport"]), np.isnan(columns["rapport"])]
    rows = np.isfinite(causes).all(axis=0)
    fit = sm.OLS(columns["disclosure"][rows], sm.add_constant(np.transpose(causes)[rows], prepend=False)).fit(
        cov_type="cluster-crv3", cov_kwds={"groups": table.client[rows]}, use_t=True
    )
    for path, place in zip(find(table).paths[::3], (0, 1, 7), strict=True):
        assert (path.b, path.p) == pytest.approx((fit.params[place], fit.pvalues[place]))
        assert np.array([path.low, path.high]) * path.b / path.beta == pytest.approx(fit.conf_int()[place])


def test_components_find_emotions_that_move_together(table):
    inward, outward, glad = np.random.default_rng(0).normal(size=(3, len(table.client)))
    planted = dict.fromkeys(("sadness", "fear", "anxiety", "surprise"), inward) | {"enjoyment": glad}
    pca = find(changed(table, **planted | dict.fromkeys(("anger", "contempt", "disgust"), 9 * outward))).pca
    assert pca.explained == pytest.approx([4 / 8, 3 / 8, 1 / 8, 0, 0, 0, 0, 0], abs=0.02)
    assert min(pca.loadings["fear"][0], pca.loadings["anger"][1], pca.loadings["enjoyment"][2]) > 0.9
    loadings = np.array(list(pca.loadings.values()))
    assert loadings @ loadings.T == pytest.approx(np.array(list(pca.correlations.values())))


def test_with_no_earlier_sessions_rapport_is_left_out_and_it_says_why():
    findings, notes = explained(simulated(20, sessions=1))
    assert {path.source for path in findings.paths} == {"empathy", "exploration"}
    assert "earlier sessions" in notes


def test_rapport_known_for_few_clients_gets_a_wider_interval(table):
    few = changed(table, rapport=np.where(table.client < 4, table.columns["rapport"], np.nan))
    empathy, _, rapport = find(few).paths[::3]
    assert [(path.high - path.beta) / path.se for path in (empathy, rapport)] == pytest.approx(
        [2.093, 3.182], abs=1e-3
    )


def test_constant_columns_are_named_and_the_rest_is_still_fitted(table):
    findings, notes = explained(changed(table, disgust=0.1, exploration=0.3, outward_negative=0))
    assert all(name in notes for name in ("disgust", "exploration", "outward_negative"))
    assert len(findings.paths) == 4
    assert (len(findings.pca.explained), sum(findings.pca.explained)) == (8, pytest.approx(1))
    assert findings.pca.correlations["disgust"] == [None] * 8


def test_without_emotion_scores_disclosure_is_still_studied(table):
    unscored = (*EMOTIONS, "self_negative", "outward_negative", *PREVIOUS[1:])
    findings, notes = explained(changed(table, **dict.fromkeys(unscored, np.nan)))
    assert (findings.pca, {path.to for path in findings.paths}) == (None, {"disclosure"})
    assert "No principal components" in notes


def test_a_control_that_only_one_client_moves_does_not_stop_the_fit(table):
    findings, _ = explained(changed(table, previous_outward_negative=np.arange(len(table.client)) == 3))
    assert len(findings.paths) == 9


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda table: replace(table, client=table.client % 2), "there are 2"),
        (lambda table: changed(table, exploration=2 * table.columns["empathy"]), "chiefly empathy"),
        (lambda table: changed(table, disclosure=table.columns["empathy"]), "predicted exactly"),
        (lambda table: changed(table, empathy=1, exploration=1, rapport=np.nan), "none of empathy"),
    ],
)
def test_a_fit_that_fails_is_explained_and_the_components_are_kept(table, change, why):
    findings, notes = explained(change(table))
    assert findings.pca and not findings.paths
    assert "No path model" in notes and why in notes


def test_too_little_for_either_analysis_is_refused():
    with pytest.raises(Problem, match="too little to study"):
        find(simulated(3, sessions=1, exchanges=2))


def test_the_page_shows_every_path_and_keeps_text_as_text(table):
    findings = find(replace(table, scorers=["<script>"]))
    page = as_page(findings)
    assert page.count("marker-end") == 9
    assert all(f"{path.low:+.3f} to {path.high:+.3f}" in page for path in findings.paths)
    assert "<script>" not in page
