import pytest

from eval.agents.export import export_scenarios
from eval.agents.scenario import load_scenarios
from eval.agents.scoring import score
from leeway.kinds.disruption.detail import DisruptionDetail
from testkit.folders import write_shortage
from testkit.in_process import running_desk


@pytest.mark.long
def test_overrides_and_bad_ratings_become_scenarios_that_fail_the_answer_people_rejected(tmp_path, clock):
    with running_desk(write_shortage(tmp_path / "data", 3), clock) as desk:
        overridden, regretted, liked = map(desk.case, desk.proposed())
        wait = next(option for option in overridden["options"] if option["action"] == "wait_and_monitor")
        desk.executed(desk.post(f"/cases/{overridden['id']}/choose", {"version": 1, "option_id": wait["id"]}))
        desk.rate(desk.executed(regretted), "bad")
        desk.rate(desk.executed(liked), "good")
        with desk.context.store.reading() as session:
            exported = list(export_scenarios(session, tmp_path / "out"))
            assert not list(export_scenarios(session, tmp_path / "out"))
    assert {(scenario.folder.name, scenario.faithful) for scenario in exported} == {
        (overridden["id"], True),
        (regretted["id"], True),
    }
    labels = {scenario.folder.name: scenario.label for scenario in load_scenarios(tmp_path / "out")}
    assert (labels[overridden["id"]].action, labels[regretted["id"]].action) == ("wait_and_monitor", None)
    for case in (overridden, regretted):
        assert not score(labels[case["id"]], DisruptionDetail.model_validate(case).recommended, None).acceptable
        assert score(labels[case["id"]], None, None).acceptable
