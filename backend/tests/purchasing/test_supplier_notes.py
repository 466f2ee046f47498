"""Notes and news about a supplier on the desk, and in the commands that open no database."""

import json

import pytest

from testkit.buying import approval_for, buy_lines, write_routine
from testkit.closed_questions import saying_yes
from testkit.command import leeway
from testkit.companies import BACKUP, PRIMARY, day
from testkit.folders import order_lines, suppliers, write_shortage, write_table
from testkit.in_process import running_desk
from testkit.machine import eventually, on_both_databases
from testkit.model_server import ModelServer
from testkit.supplier_mail import mail, post

STRIKE = "Workers are on strike until 25 March."


@pytest.fixture
def folder(tmp_path):
    """Stock lasts ten days, and a line comes on the eighth."""
    folder = write_shortage(tmp_path / "data")
    write_table(folder, "purchase_orders", order_lines(due_on=8))
    return folder


def add_note(desk, text, supplier=PRIMARY):
    desk.post("/knowledge/annotate", {"supplier_name": supplier, "quality_note": text})


def facts(desk):
    return [standing for note in desk.everything("/supplier-notes") for standing in note["facts"]]


def decide(desk, fact_type, decision, expect=None):
    (standing,) = (standing for standing in facts(desk) if standing["fact"]["type"] == fact_type)
    desk.post(f"/supplier-facts/{standing['fact']['id']}/decision", {"decision": decision}, expect)


def waiting(desk):
    return [
        task["detail"] for part in desk.get("/today")["sections"] if part["name"] == "notes" for task in part["tasks"]
    ]


def reasons(case):
    return {reason["code"] for reason in case["gate"]["reasons"]}


@on_both_databases
def test_a_note_opens_a_case_that_needs_a_manager_until_confirmed_and_good_news_closes_nothing_alone(desk, clock):
    assert not desk.proposed()
    add_note(desk, "The workers are on strike.")
    case = desk.only_case()
    assert [fact["quote"] for fact in case["supplier_facts"]] == ["The workers are on strike."]
    assert "unconfirmed_fact" in reasons(case)
    assert waiting(desk) == ["A strike. Is it so?"]
    decide(desk.add_user("vic", "viewer"), "strike", "confirm", expect=403)
    decide(desk, "strike", "confirm")
    assert "unconfirmed_fact" not in reasons(desk.only_case())
    assert not waiting(desk)

    clock.advance(days=7)
    desk.scan()
    assert waiting(desk) == ["A strike. Does it still hold?"]
    add_note(desk, "The strike is over.")
    assert desk.only_case()["open_lines"][0]["expected_on"].startswith("2026-03-30")
    decide(desk, "recovery", "confirm")
    assert [standing["status"] for standing in facts(desk)] == ["closed", "closed"]
    assert not any(case["supplier_facts"] for case in desk.proposed())


@on_both_databases
@pytest.mark.long
def test_old_notes_are_one_task_after_the_news_and_are_set_aside_at_once(desk, clock):
    for text in ("Bob was odd on the phone.", "Met Ann at the zoo."):
        add_note(desk, text, BACKUP)
    add_note(desk, "Rumour of a strike.", BACKUP)
    clock.advance(days=50)
    add_note(desk, "Nobody picks up the phone.")
    news, old = waiting(desk)
    assert old.startswith("They give 1 fact to confirm.")
    assert [note["supplier"] for note in desk.everything("/supplier-notes")] == [PRIMARY, *[BACKUP] * 3]
    desk.add_user("vic", "viewer").post("/supplier-notes/set-aside", {}, 403)
    desk.post("/supplier-notes/set-aside", {"supplier": PRIMARY})
    assert len(desk.everything("/supplier-notes", view="old")) == 3
    desk.post("/supplier-notes/set-aside", {})
    assert waiting(desk) == [news]
    assert [standing["status"] for standing in facts(desk)] == ["not_planned"]


def test_open_orders_says_what_a_fact_does_to_a_line(desk):
    def fact_notes():
        return [line["fact_note"] for line in desk.everything("/order-lines")]

    assert fact_notes() == [None]
    add_note(desk, STRIKE)
    eventually(lambda: fact_notes() == ["Planned for 26 March 2026, after news of a strike until 25 March 2026."])
    add_note(desk, "They are insolvent.")
    eventually(lambda: fact_notes()[0].startswith("Not counted on"))


@pytest.mark.long
def test_a_note_that_is_not_understood_waits_and_its_correction_counts_and_is_kept(desk):
    add_note(desk, "Nobody picks up the phone before 25 March")
    assert waiting(desk) == ["1 note with words that Leeway did not understand"]
    (note,) = desk.everything("/supplier-notes", view="waiting")
    edit = {"clause": 0, "text": note["reading"]["clauses"][0]["text"]}
    path = f"/supplier-notes/{note['id']}/corrections"
    desk.post(path, {"clauses": [edit | {"claims": [{"type": "closure", "values": {"last_day": ["soonish"]}}]}]}, 422)
    desk.post(path, {"clauses": [edit | {"claims": [{"type": "closure", "values": {"last_day": ["25 March"]}}]}]})
    case = desk.only_case()
    assert "unconfirmed_fact" not in reasons(case)
    assert not waiting(desk)
    assert [kept["source"] for kept in desk.everything("/kept-readings")] == [note["id"]]

    add_note(desk, "Rumour of insolvency.", BACKUP)
    assert "unexplained_words" in reasons(desk.only_case())
    decide(desk, "insolvency", "keep")
    assert "unexplained_words" not in reasons(desk.only_case())
    decide(desk, "closure", "dismiss")
    desk.when(case, "resolved")


@pytest.mark.long
def test_a_reason_counts_while_the_table_gives_it_and_a_fact_can_be_entered_and_corrected(desk, folder):
    for reason, statuses in ((STRIKE, ["planned"]), (None, ["closed"]), (STRIKE, ["planned", "closed"])):
        write_table(folder, "suppliers", suppliers(reason=reason))
        desk.scan()
        assert [standing["status"] for standing in facts(desk)] == statuses
        assert len(desk.proposed()) == ("planned" in statuses)

    cap = {"supplier": BACKUP, "type": "capacity_cap"}
    for wrong in (
        {},
        {"units": 50, "skus": ["NONE"]},
        {"units": 50, "first_day": "2026-04-02", "last_day": "2026-04-01"},
    ):
        desk.post("/supplier-facts", cap | wrong, expect=422)
    entered = desk.post("/supplier-facts", cap | {"units": 50})
    desk.post(f"/supplier-facts/{entered['id']}/correction", {"type": "capacity_cap", "units": 60})
    case = desk.only_case()
    assert (
        max(
            order["quantity"] for option in case["options"] for order in option["orders"] if order["supplier"] == BACKUP
        )
        == 60
    )


@pytest.mark.long
def test_news_from_a_colleague_is_planned_on_and_a_strangers_is_only_shown(folder, clock):
    news = f"{PRIMARY} has filed for insolvency."
    with running_desk(folder, clock, {"SMTP_FROM": "desk@ours.example"}) as desk:
        post(desk, mail(news, sender="tips@elsewhere.example"))
        assert [standing["status"] for standing in facts(desk)] == ["not_planned"]
        assert not desk.proposed()
        post(desk, mail(news, sender="cfo@ours.example"))
        case = desk.only_case()
        assert [line["state"] for line in case["open_lines"]] == ["supplier_down"]
        assert "unconfirmed_fact" in reasons(case)


@pytest.mark.long
def test_a_suppliers_mail_opens_a_case_whose_drafts_hold_none_of_it_and_its_good_news_waits(desk, clock):
    post(desk, mail("Our plant in Zebraville is closed until 25 March."))
    case = desk.only_case()
    assert [fact["source"] for fact in case["supplier_facts"]] == ["mail"]
    assert case["actions"]
    assert "Zebraville" not in json.dumps(case["actions"])
    clock.advance(hours=1)
    post(desk, mail("Production has resumed.", sent=clock.now))
    assert {(standing["fact"]["type"], standing["status"]) for standing in facts(desk)} == {
        ("closure", "planned"),
        ("recovery", "not_planned"),
    }
    decide(desk, "recovery", "confirm")
    assert not any(standing["status"] == "planned" for standing in facts(desk))


@pytest.mark.long
def test_a_routine_order_on_an_unconfirmed_fact_says_so_and_needs_a_manager(tmp_path, clock):
    with running_desk(write_routine(tmp_path / "routine"), clock) as desk:
        add_note(desk, "Prices go up 5%.", "Alder")
        line = buy_lines(desk)["P-00"]
        assert float(line["unit_price"]) == 10.5
        assert "From a note: “Prices go up 5%.”" in line["reason"]
        buyer = desk.add_user("bea", "buyer")
        refusal = buyer.post("/buy-list/approve", approval_for(buyer), expect=403)
        assert "news of Alder that nobody has confirmed yet: a price rise of 5%" in refusal["detail"]


@pytest.mark.long
def test_a_model_reads_what_the_rules_leave_in_the_background(folder, clock):
    with ModelServer() as server, running_desk(folder, clock, server.env) as desk:
        server.answers["reader"] = saying_yes("news about their work", "insolvent", "sanctions", "closed or stopped")
        add_note(desk, "Vultures circle their headquarters.")
        (standing,) = eventually(lambda: facts(desk))
        assert (standing["fact"]["type"], standing["fact"]["read_by"]) == ("insolvency", "model")
        assert standing["question"]


def test_the_commands_apply_a_folders_notes_and_say_what_they_could_not_read(folder):
    notes = [(-20, "Quality hold on everything."), (-9, "The quality hold is lifted."), (-1, STRIKE)]
    notes += [(-1, "Bob was odd on the phone."), (5, "They are insolvent.")]
    entries = [{"note": text, "timestamp": day(number).isoformat()} for number, text in notes]
    knowledge = {"suppliers": {PRIMARY.upper(): {"quality_notes": entries}}}
    (folder / "supplier_knowledge.json").write_text(json.dumps(knowledge))
    report, plan = (leeway(name, folder, "--as-of", "2026-03-02", "--json").json() for name in ("analyze", "plan"))
    (case,) = report["cases"]
    assert [fact["terms"]["type"] for fact in case["supplier_facts"]] == ["strike"]
    assert "unconfirmed_fact" in reasons(case)
    assert (plan["orders"][0]["supplier"], STRIKE in plan["orders"][0]["reason"]) == (BACKUP, True)
    for warnings in (report["warnings"], plan["warnings"]):
        assert [warning for warning in warnings if "Bob was odd" in warning]
