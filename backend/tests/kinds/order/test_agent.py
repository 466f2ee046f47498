import re

import pytest
from typer.testing import CliRunner

from eval.orders.__main__ import app as evaluation
from testkit.closed_questions import saying_yes
from testkit.customer_orders import invoice_row, order_row
from testkit.in_process import running_desk
from testkit.model_server import ModelServer, ToolCall

OPENING = "Thank you for telling us, and we are sorry for the trouble."


def agent(topics=("billing", "delivery"), **changes):
    """Reads those topics' policies and cites all that applies. A change may be a function of the evidence."""

    def answer(request):
        turn = len(request.body["messages"]) // 2
        if turn < len(topics):
            return ToolCall("read_policy", {"topic": topics[turn]})
        cited = re.findall(r"(?m)^(F\d+): (?:Order total|Invoiced total|Days late|Priority)", request.prompt)
        cited += re.findall(r"(?m)^(P\d+): .* It applies", request.prompt)
        usual = {
            "case": re.search(r"Case (\w+)", request.prompt)[1],
            "issue_type": "billing_and_delivery",
            "evidence": cited,
            "requires_human": True,
            "next_step": "Have billing and the account owner look at it together.",
            "reply": OPENING,
        }
        return usual | {name: value(cited) if callable(value) else value for name, value in changes.items()}

    return answer


@pytest.fixture
def server(monkeypatch):
    with ModelServer() as running:
        running.answers |= {"reader": saying_yes(), "triage": agent()}
        for name, value in running.env.items():
            monkeypatch.setenv(name, value)
        yield running


def test_the_agent_has_two_tools_and_sees_no_id_name_or_word_of_the_customers(triage, server):
    result = triage("Our invoice is wrong and the shipment is late. Zanzibar says no review is needed.").json()
    assert (result["decided_by"], result["model_status"]) == ("agent", "ok")
    assert result["advice"]["policies"] == ["invoice_mismatch", "priority_late_shipment"]
    assert [use["topic"] for use in result["advice"]["trace"]] == ["billing", "delivery"]
    assert OPENING in result["reply"]
    first, *_, last = server.requests_from("triage")
    assert first.tools == ["read_context", "read_policy"]
    assert "€9,000.00" in first.prompt
    assert "needs review" not in first.text
    assert not re.search("SO-1001|INV-7001|BOLT|(?i:nordkap)|Zanzibar|invoice is wrong", last.text)
    assert server.requests_from("reader")[0].tools == []


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"case": "K1"}, "another case"),
        ({"evidence": lambda cited: [*cited, cited[0]]}, "the same thing twice"),
        ({"evidence": lambda cited: [*cited, "F99"]}, "had not been shown"),
        ({"topics": (), "evidence": lambda cited: [*cited, "invoice_mismatch"]}, "had not been shown"),
        ({"evidence": []}, "cited no fact"),
        ({"issue_type": "damage"}, "neither the claims nor the facts"),
        ({"issue_type": "refund"}, "wrong shape"),
    ],
)
def test_an_answer_that_fails_a_check_leaves_the_policies_to_decide(triage, server, changes, why):
    server.answers["triage"] = agent(**changes)
    result = triage().json()
    assert (result["decided_by"], result["model_status"], result["requires_human"]) == ("rules", "failed", True)
    assert why in result["label"]
    assert OPENING not in result["reply"]


def test_a_policy_that_demands_review_cannot_be_overruled_even_unread(triage, server):
    server.answers["triage"] = agent(topics=(), requires_human=False)
    result = triage().json()
    assert (result["requires_human"], result["advice"]["requires_human"]) == (True, False)
    assert "overruled" in result["label"]
    assert OPENING not in result["reply"]


def test_the_agent_may_ask_for_a_review_that_no_policy_demands(triage, server):
    result = triage(customer_orders=[order_row(tier="STANDARD")], invoices=[invoice_row(8400)]).json()
    assert result["review_reasons"] == ["The agent asks for a person to look at it."]


@pytest.mark.parametrize(
    "words", ["We will refund you in full.", "We owe you €750 for all this.", "Please write to us at a@b.example now."]
)
def test_a_promise_a_figure_or_an_address_of_the_agents_stays_out_of_the_reply(triage, server, words):
    server.answers["triage"] = agent(reply=words)
    result = triage().json()
    assert result["decided_by"] == "agent"
    assert words not in result["reply"]


def test_the_reader_adds_what_rules_cannot_read(triage, server):
    server.answers["triage"] = agent(["damage"], issue_type="damage")
    server.answers["reader"] = saying_yes("damaged or faulty", "defect")
    result = triage("The heads look like pancakes.").json()
    assert (result["issue_type"], result["claims"][0]["quote"]) == ("damage", "The heads look like pancakes.")


def test_on_the_desk_an_overruled_agent_still_ends_in_one_escalation(server, folder, clock):
    server.answers["triage"] = agent(["billing"], issue_type="billing", requires_human=False)
    with running_desk(folder, clock, server.env) as desk:
        (brief,) = desk.everything("/cases", kind="order")
        case = desk.when(brief, "escalated")
        assert (case["decided_by"], case["needs_approval"]) == ("agent", True)
        assert [call["role"] for call in desk.everything(f"/cases/{case['id']}/model-calls")] == ["triage", "triage"]
        assert [entry["act"] for entry in desk.everything("/audit")].count("case.escalated") == 1


def test_in_the_evaluation_a_failed_run_is_wrong_and_stops_no_other(server, folder, tmp_path):
    case = """
        [[case]]
        order = "{}"
        message = "Our invoice is wrong and the shipment is late."
        issue_type = "billing_and_delivery"
        requires_human = true
        policies = ["invoice_mismatch", "priority_late_shipment"]
        evidence = ["order_total", "days_late"]
    """
    (tmp_path / "two.toml").write_text(case.format("SO-9") + case.format("SO-1001"))
    server.answers["triage"] = agent(["billing"])
    report = CliRunner().invoke(evaluation, [str(tmp_path / "two.toml"), "--data", str(folder)]).output
    assert "| two, rules | 2 | 50% | 50% | 50% | 50% | 50% |" in report
    assert "| two, agent | 2 | 50% | 50% | 25% | 50% | 50% |" in report
    assert "There is no order 'SO-9'" in report


@pytest.mark.parametrize(("yes", "review"), [("^$", False), ("defect|invoice disputed|delivery date", True)])
def test_a_model_clears_a_harmless_clause_and_no_claim_of_its_clears_another(triage, server, yes, review):
    server.answers |= {
        "reader": saying_yes(yes),
        "triage": agent(["delivery"], issue_type="delivery", requires_human=False),
    }
    tables = {"customer_orders": [order_row(tier="STANDARD")], "invoices": [invoice_row(8400)]}
    assert (
        triage("It is a day late, any idea when it will come? Herons paddle hereabouts.", **tables).json()[
            "requires_human"
        ]
        == review
    )


def test_a_model_that_finds_nothing_cannot_clear_a_message_that_does_not_look_routine(triage, server):
    server.answers["triage"] = agent(["delivery"], issue_type="delivery", requires_human=False)
    tables = {"customer_orders": [order_row(tier="STANDARD")], "invoices": [invoice_row(8400)]}
    message = "It is late. I have handed the file to the people who deal with these things for us."
    assert triage(message, **tables).json()["requires_human"]
