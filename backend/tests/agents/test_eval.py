import re
from collections import Counter
from decimal import Decimal

import pytest

from eval.agents.arms import Arm, run_trial
from eval.agents.intervals import share
from eval.agents.pipeline import analyse, swing_holds, without_a_model
from eval.agents.report import markdown
from eval.agents.scenario import SCENARIOS, load_scenarios, select
from eval.agents.trust_report import replays, trust_markdown
from leeway.domain.errors import RefusedInput
from leeway.llm.policy import AgentPolicy
from leeway.settings import Settings
from leeway.trust.file_formats import LedgerFile
from leeway.trust.policy import TrustPolicy
from testkit.model_answers import sensible

(BRIDGED,) = load_scenarios(SCENARIOS / "clear_act/late-order-bridged")
(IN_PROSE,) = load_scenarios(SCENARIOS / "clear_act/backup-in-administration")


def run(scenario, arm, server=None):
    return run_trial(scenario, arm, server.settings() if server else Settings(), AgentPolicy())


def test_the_scenarios_fill_seven_tiers_and_each_label_follows_from_its_costs():
    labels = [scenario.label for scenario in load_scenarios(SCENARIOS)]
    assert sorted(Counter(label.tier for label in labels).values()) == [8] + [11] * 6
    assert sum(label.prose_only for label in labels) >= len(labels) / 4
    for label in labels:
        best = min(label.costs.values())
        assert label.costs[label.response] == best
        assert set(label.acceptable_responses) == {
            r for r, c in label.costs.items() if c <= max(best * 1.25, best + 50)
        }


def test_the_pipeline_cannot_see_the_label_the_tier_or_the_title():
    with IN_PROSE.unlabelled() as folder:
        assert not [file for file in folder.iterdir() if "label" in file.name]
        assert not re.search("clear_act|administration", str(folder))


def test_a_mistyped_label_is_refused_by_name(tmp_path):
    (tmp_path / "label.toml").write_text((BRIDGED.folder / "label.toml").read_text().replace("HIGH", "HUGE"))
    with pytest.raises(RefusedInput, match=r"label\.toml.*severity"):
        load_scenarios(tmp_path)


def test_scenarios_are_selected_by_name_or_tier_in_the_order_given():
    scenarios = load_scenarios(SCENARIOS)
    first, *rest = select(scenarios, ["late-order-bridged", "judgement", "last-summers-rumour"])
    assert (first, [scenario.label.tier for scenario in rest]) == (BRIDGED, ["judgement"] * 8)
    with pytest.raises(RefusedInput, match="named judgment"):
        select(scenarios, ["judgment"])


def test_the_planner_alone_is_shown_no_reason():
    (scenario,) = load_scenarios(SCENARIOS / "clear_wait/strike-is-over")
    with scenario.unlabelled(with_prose=False) as folder:
        assert (folder / "suppliers.csv").read_text().splitlines()[1] == "Alder Works,delayed,21,"


@pytest.mark.long
def test_the_arms_differ_only_in_whom_they_ask_and_a_later_one_reuses_answers(server):
    answers = {}
    trials = {arm: run_trial(BRIDGED, arm, server.settings(), AgentPolicy(), answers) for arm in Arm}
    assert [len(result.calls) for result in trials.values()] == [0, 0, 0, 0, 3, 3, 7]
    assert len(server.requests_from("risk")) == 1
    assert not any(trial.fell_back for trial in trials.values())
    assert (trials[Arm.ALWAYS].flips_with_order, trials[Arm.ALWAYS].flips_with_labels) == (False, False)


def test_a_wrong_supplier_is_charged_what_the_label_says_it_costs():
    blind, informed = run(IN_PROSE, Arm.PLANNER).score, run(IN_PROSE, Arm.RULES).score
    assert (blind.strict, blind.right_supplier, blind.cost_over_best) == (False, False, 11_830 - 650)
    assert (informed.strict, informed.right_supplier, informed.cost_over_best) == (True, True, 0)


@pytest.mark.parametrize(
    ("follows", "flips"), [(r"(?i)for (O\d)", (True, False)), (r"The Skeptic, for (O\d)", (False, True))]
)
@pytest.mark.long
def test_the_audit_catches_an_arbiter_that_follows_the_order_or_the_names(server, follows, flips):
    def biased(request):
        match = re.search(follows, request.prompt)
        return sensible(request) | ({"option": match[1]} if match else {})

    server.answers["arbiter"] = biased
    result = run(BRIDGED, Arm.ALWAYS, server)
    assert (result.flips_with_order, result.flips_with_labels) == flips


def test_a_swing_condition_is_checked_by_editing_its_cell():
    with BRIDGED.unlabelled() as folder:
        case = analyse(folder, BRIDGED.label, without_a_model())
    assert swing_holds(BRIDGED, case.swing, case.action)
    assert not swing_holds(BRIDGED, case.swing.model_copy(update={"value": "2026-03-29"}), case.action)


@pytest.mark.long
def test_an_arm_that_no_model_answered_is_reported_as_not_measured(server):
    results = {arm: [(BRIDGED, [run(BRIDGED, arm, server)])] for arm in (Arm.PLANNER, Arm.ALWAYS)}
    server.mode = "down"
    results[Arm.CONDITIONAL] = [(BRIDGED, [run(BRIDGED, Arm.CONDITIONAL, server)])]
    report = markdown([BRIDGED], results, 1)
    assert "| Specialists without debate | not run | not measured |" in report
    assert "| Conditional debate | no model gave a usable answer | not measured |" in report
    assert re.findall("(?m)^## (.*)", report) == ["The arms", "Planner alone", "Always debate", "Arbiter audit"]


def test_the_interval_of_a_share_is_wilsons():
    estimate = share([1] * 81 + [0] * 182)
    assert (round(estimate.low, 4), round(estimate.high, 4)) == (0.2553, 0.3662)


def test_a_smaller_good_step_would_have_sent_the_bad_case_to_a_manager():
    history = [{"outcome": "good", "cost_exposure": 30_000}] * 2 + [{"outcome": "bad", "cost_exposure": 60_000}]
    ledger, policy = LedgerFile(current_threshold=46_000, history=history), TrustPolicy()
    results = cautious, in_force = replays(ledger, policy, [Decimal(2_000)], [policy.bad_step])
    assert (in_force.bad_stake, in_force.final_threshold) == (60_000, 46_000)
    assert (cautious.bad_stake, cautious.final_threshold) == (0, 34_000)
    assert re.findall(r"\| ([a-z ]+) \|\n", trust_markdown(results, policy, 3)) == ["unbeaten", "in force"]
