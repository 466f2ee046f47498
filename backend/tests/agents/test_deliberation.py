import asyncio
from threading import Barrier

import pytest

from leeway.agents.orchestrator import deliberate
from leeway.llm.journal import MemoryJournal
from leeway.llm.usage import calls_for
from testkit.companies import BACKUP, PRIMARY, backup, customer_order, item, line, primary
from testkit.deliberation import close_call, decide, deliberation_input, report, rumoured, runtime_for, shortage
from testkit.model_answers import RFQ, sensible

STAGES = {"orchestrator", "reader", "procurement", "risk", "advocate", "skeptic", "arbiter", "communications"}


def endings(journal):
    ended = [step for step in journal.steps if step.state != "running"]
    assert sorted(step.name for step in ended) == sorted(STAGES)
    assert all(step.text for step in ended)
    return {step.name: step.state for step in ended}


def views(result):
    return [view for view in (result.procurement, result.risk, result.advocate, result.skeptic, result.verdict) if view]


async def test_with_no_model_each_view_is_computed_and_says_so():
    journal, inputs = MemoryJournal(), deliberation_input(shortage(), threshold=1_000)
    result = await decide(inputs, journal=journal)
    assert (result.decided_by, result.model_status, result.swing) == ("planner", "none", inputs.swing)
    assert "No model took part" in result.label
    assert [view.by for view in views(result)] == ["computed"] * 5
    assert result.procurement.summary == f"Buy 200 from {BACKUP}, for $2,400."
    assert result.risk.summary == "If nothing is done, stock runs out on 12 March and falls 200 units short."
    assert result.skeptic.option_id != result.advocate.option_id == result.option_id
    assert endings(journal)["communications"] == "skipped"


@pytest.mark.parametrize(
    ("make_company", "changes", "debate", "debated", "reason"),
    [
        (shortage, {}, "auto", False, "clearly best"),
        (close_call, {}, "auto", True, "close call"),
        (shortage, {"threshold": 20_000}, "auto", True, "$20,000 at stake reaches the threshold"),
        (shortage, {"threshold": 20_001}, "auto", False, "under the threshold"),
        (shortage, {"reports": [report(PRIMARY, "delay")]}, "auto", True, f"word on {PRIMARY}"),
        (shortage, {"debate_requested": True}, "auto", True, "a person asked"),
        (shortage, {}, "always", True, "LEEWAY_DEBATE=always"),
        (close_call, {"debate_requested": True}, "never", False, "LEEWAY_DEBATE=never"),
    ],
)
@pytest.mark.long
async def test_a_case_is_debated_only_where_it_can_matter_and_says_why(
    server, make_company, changes, debate, debated, reason
):
    for model in (None, server):
        result = await decide(deliberation_input(make_company(), **changes), model, debate=debate)
        assert (result.debated, result.verdict is not None) == (debated, debated)
        assert reason in result.debate_reason
    assert len(server.requests_from("arbiter")) == 2 * debated


@pytest.mark.parametrize(
    ("debate", "layers"),
    [
        ("auto", [["procurement", "risk"], ["communications"]]),
        ("always", [["procurement", "risk"], ["advocate", "skeptic"], ["arbiter", "arbiter"], ["communications"]]),
    ],
)
async def test_a_clear_case_is_three_calls_two_deep_and_a_debated_one_seven_four_deep(server, debate, layers):
    for layer in layers:
        together = Barrier(len(layer), timeout=20)  # Broken, and the call fails, unless they are in flight at once.
        server.answers |= dict.fromkeys(layer, lambda request, both=together: (both.wait(), sensible(request))[1])
    journal = MemoryJournal()
    result = await decide(deliberation_input(shortage()), server, debate=debate, journal=journal)
    assert sorted(request.role for request in server.requests) == sorted(role for layer in layers for role in layer)
    assert (result.model_status, result.decided_by) == ("ok", "agents" if debate == "always" else "planner")
    assert {view.by for view in views(result)} == {"model"}
    assert result.wording.rfq == RFQ
    assert f"buy 200 from {BACKUP}" in result.wording.alert
    assert endings(journal)["arbiter"] == ("done" if debate == "always" else "skipped")


async def test_the_fullest_debate_stays_under_twelve_thousand_input_tokens(server):
    """Every list is past its cap, the figures are long, and each agent says and cites all that it may."""
    names = [f"Supplier {number}" for number in range(40)]
    company = shortage(
        on_hand=1_234_567,
        daily_demand=123_456,
        offers=[
            primary(1_000),
            *(backup(1_200 + n, 3 + n % 5, name, available_qty=900_000) for n, name in enumerate(names)),
        ],
        lines=[line(200_000, 25 + number, po=f"PO-{number}", eta=30 + number) for number in range(40)],
        orders=[customer_order(9_999, 12, f"SO-{n}", tier="PLATINUM", late_penalty_per_day=12_345) for n in range(40)],
        shortage_cost=500,
    )

    def wordy(request):
        if request.role == "reader":
            return sensible(request)
        return sensible(request) | {"sentence": f"It holds{' and that is a weighty consideration' * 6}."}

    server.answers = dict.fromkeys(STAGES, wordy)
    reports = [report(name, "delay") for name in (PRIMARY, *names)]
    result = await decide(deliberation_input(company, reports=reports, uncertainty="HIGH"), server)
    deciding = [request for request in server.requests if request.role != "reader"]
    assert (result.model_status, len(deciding), result.advocate.struck) == ("ok", 7, 0)
    unseen_tool_preamble = 500 * sum(bool(request.tools) for request in deciding)
    assert sum(request.input_tokens for request in deciding) + unseen_tool_preamble <= 12_000


async def test_prompts_do_not_grow_with_the_catalogue(server):
    short_item = item(on_hand=100, daily_demand=10, shortage_cost=10)
    for others in (0, 2_000):
        company = shortage(tables={"items": [short_item, *(item(f"SKU-{number}", 5) for number in range(others))]})
        await decide(deliberation_input(company), server)
    assert len({request.text for request in server.requests_from("risk")}) == 1


@pytest.mark.parametrize("mode", ["down", "rubbish", "slow"])
@pytest.mark.parametrize("role", ["reader", "procurement", "skeptic", "arbiter"])
async def test_a_failed_agent_leaves_the_planners_answer_labelled_so(server, role, mode):
    server.modes[role] = mode
    journal, inputs = MemoryJournal(), rumoured()
    runtime = runtime_for(server, timeout_seconds=1 if mode == "slow" else 60)
    result = await deliberate(inputs, runtime, journal)
    assert (result.option_id, result.swing) == (inputs.assessment.recommended.id, inputs.swing)
    assert (result.decided_by, result.model_status, result.verdict.by) == ("planner", "failed", "computed")
    assert result.label.startswith("The planner's answer stands, because the model failed (anthropic ")
    assert endings(journal)[role] == "failed"
    assert not server.requests_from("communications")


async def test_a_failure_to_word_the_drafts_keeps_the_verdict_and_is_still_a_failure(server):
    server.modes["communications"] = "down"
    result = await decide(deliberation_input(close_call()), server)
    assert (result.decided_by, result.model_status, result.wording.rfq) == ("agents", "failed", None)
    assert "plain templates" in result.label


@pytest.mark.parametrize("cap", [{"calls_per_day": 20}, {"tokens_per_day": 31_000}, {"usd_per_day": "0.125"}])
@pytest.mark.long
async def test_when_many_cases_open_at_once_the_largest_get_the_budget_and_none_gets_half(server, cap):
    inputs, runtime, slots = deliberation_input(shortage()), runtime_for(server, **cap), asyncio.Semaphore(8)

    async def deliberate_on(rank):
        async with slots:
            return await deliberate(inputs.model_copy(update={"case_id": f"case-{rank}"}), runtime, MemoryJournal())

    results = await asyncio.gather(*map(deliberate_on, range(1_000 if "calls_per_day" in cap else 30)))
    served = sum(result.model_status == "ok" for result in results)
    assert served >= 4
    assert [result.model_status for result in results] == ["ok"] * served + ["over_budget"] * (len(results) - served)
    assert len(server.requests) == 3 * served
    assert results[-1].option_id == inputs.assessment.recommended.id
    assert f"budget is spent (agents.{next(iter(cap))} is " in results[-1].label


async def test_a_note_is_questioned_once_however_many_cases_it_touches_and_is_counted_apart(server, store):
    inputs = rumoured()
    runtime = runtime_for(server, store=store, calls_per_case=7)
    cases = [inputs.model_copy(update={"case_id": f"case-{rank}"}) for rank in range(3)]
    results = await asyncio.gather(*(deliberate(case, runtime, MemoryJournal()) for case in cases[:2]))
    results.append(await decide(cases[2], server, store=store))  # As after a restart.
    assert [(result.model_status, len(result.findings)) for result in results] == [("ok", 1)] * 3
    assert len(server.requests_from("reader")) == 1
    with store.reading() as session:
        assert sorted(len(calls_for(session, case.case_id)) for case in cases) == [6, 6, 7]


async def test_a_run_that_is_replayed_asks_no_model_again_and_ends_the_same(server):
    class StoringJournal(MemoryJournal):
        results = {}  # noqa: RUF012

        async def once(self, name, result_type, work):
            if name not in self.results:
                self.results[name] = (await work()).model_dump_json()
            return result_type.model_validate_json(self.results[name])

    inputs = rumoured()
    first = await decide(inputs, server, journal=StoringJournal())
    server.mode = "down"
    assert await decide(inputs, server, journal=StoringJournal()) == first
    assert len(server.requests) == 7


async def test_an_answer_that_an_earlier_release_put_in_the_journal_still_opens(server):
    point = {"text": "O2 costs $400, which is the least.", "cites": ["O2", "Q1"]}
    offer = {"id": "Q1", "text": "S1 (backup) offers $12.00 each.", "name": "the offer"}
    stored = {"argument": {"option": "O2", "points": [point], "struck": 1}, "looked_up": [offer], "confidence": "HIGH"}

    class EarlierJournal(MemoryJournal):
        async def once(self, name, result_type, work):
            return result_type.model_validate(stored) if name == "procurement" else await work()

    result = await decide(deliberation_input(shortage()), server, journal=EarlierJournal())
    assert result.procurement.points == (f"“Buy 200 from {BACKUP}” costs $400, which is the least.",)
    assert (result.model_status, len(result.procurement.evidence)) == ("ok", 2)


async def test_every_agent_is_given_the_same_system_text_and_the_same_facts_first(server):
    await decide(deliberation_input(close_call()), server)
    facts = server.requests_from("risk")[0].prompt.partition("You are the")[0]
    assert len({str(request.body["system"]) for request in server.requests}) == 1
    assert [request.prompt.startswith(facts) for request in server.requests] == [True] * 7


async def test_a_price_under_a_cent_is_shown_in_full():
    result = await decide(deliberation_input(shortage(offers=[primary(0.011), backup(0.013)])))
    assert "charges $0.013 each, against $0.011" in result.procurement.points[0]


async def test_a_view_that_ends_in_an_abbreviated_name_has_one_full_stop(server):
    inputs = deliberation_input(shortage(offers=[primary(), backup(supplier="Acme Inc.")]))
    for model in (None, server):
        assert (await decide(inputs, model, debate="always")).advocate.summary == "Buy 200 from Acme Inc."
