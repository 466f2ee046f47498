import asyncio
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eval.mail.scoring import DATA, labels, score_all
from leeway.settings import Settings
from testkit.closed_questions import saying_yes
from testkit.command import leeway
from testkit.companies import day, table
from testkit.folders import suppliers
from testkit.model_server import ModelServer
from testkit.supplier_mail import ALDER, BIRCH, COMPANY, mail, read, summarize

LINES = Path(__file__).with_name("sentences.txt").read_text("utf-8").splitlines()
SENTENCES = [match.groups() for line in LINES if (match := re.fullmatch(r"([^#].*) ([=~])> ?(.*)", line))]
QUOTED = "\n\nOn Fri, 27 Feb 2026 at 10:00, Al <sales@alder.example> wrote:\n> "


def facts(interpretation):
    return [(fact.field, fact.value) for fact in interpretation.facts]


@pytest.mark.parametrize("share", [0, *(pytest.param(share, marks=pytest.mark.long) for share in (1, 2, 3))])
def test_each_sentence_gives_what_its_writer_meant_or_is_left_to_a_person(share):
    misread = {}
    for text, sign, meant in SENTENCES[share::4]:
        summary = summarize(read(mail(text.replace("\\n", "\n"))))
        if summary != meant and not (sign == "~" and summary.endswith("ASK")):
            misread[text] = summary
    assert misread == {}


@pytest.mark.long
def test_the_sample_mails_are_read_as_labelled():
    assert sorted(labels()) == sorted(file.stem for file in DATA.glob("inbox/supplier/*.eml"))
    assert [score.name for score in asyncio.run(score_all(Settings())) if not score.is_right] == []


def test_dates_count_from_the_day_the_mail_was_written_and_not_from_the_day_it_is_read():
    assert summarize(read(mail("PO-4471 will come on the 28th.", sent=day(-5)))) == "4471 02-28"


@pytest.mark.parametrize(
    ("body", "subject", "expected"),
    [
        (f"It is now 27 March.{QUOTED}PO-4471 will come on 20 March.", "Re: news", "4471 03-27"),
        (f"We are on time after all.{QUOTED}PO-4471 will come on 20 March.", "Re: news", ""),
        (f"See below.{QUOTED}PO-4471 will come on 20 March.", "Re: news", "4471 03-20; ASK"),
        (f"It ships on 27 March.{QUOTED}PO-4471 and PO-4480 are late.", "Re: news", "ASK"),
        (f"Both ship on 27 March.{QUOTED}PO-4471 and PO-4480 are late.", "Re: news", "4471 03-27; 4480 03-27"),
        ("Thank you for your patience.", "Re: PO-4471 now due 20 March", "ASK"),
        ("Thank you for your patience.", "PO-4471 now due 20 March", "4471 03-20"),
    ],
)
def test_an_older_message_says_only_which_order_the_newest_is_about(body, subject, expected):
    assert summarize(read(mail(body, subject))) == expected


def test_an_order_that_only_the_subject_names_is_not_passed_over():
    content = mail("PO-4471 now 17 March. Enjoy the weekend.", "PO-4471 and PO-4480")
    assert summarize(read(content)) == "4471 03-17; ASK"


def test_answers_settle_one_question_after_another():
    content, answers = mail("PO-4417 will now arrive on 04/05/2026."), {}
    for offered, answer in (("PO-4471", "4471"), ("2026-05-04", "4 May")):
        question = read(content, answers).question
        assert offered in question.options
        assert read(content, answers | {question.text: "no idea"}).question == question
        answers[question.text] = answer
    assert summarize(read(content, answers)) == "4471 05-04"


@pytest.mark.parametrize(
    ("body", "terms"),
    [
        ("400 units at $11.20 per unit, delivered by 6 March. Total $4,480.", "11.20 2026-03-06 400"),
        ("11.20 each, 5 days ARO. MOQ 50. Freight is $80.", "11.20 50 5 80.00"),
        ("We can't do all 400 but have 250 available at $12. They can be there Friday.", "12.00 2026-03-06 250"),
        ("200 pcs for $2,300 in total, within a week. Valid until 9 March.", "11.50 200 7 2026-03-09"),
        ("Usual price, and we can deliver tomorrow.", "12.00 2026-03-03"),
        ("Sorry, we are out of stock.", "declined"),
        ("I will get you a price tomorrow.", ""),
    ],
)
def test_an_answer_to_an_rfq_gives_its_terms_or_a_question(body, terms):
    interpretation = read(mail(body, "Re: Request for quotation: BRG-1", BIRCH))
    assert " ".join(value for field, value in facts(interpretation) if field != "sku") == terms
    assert bool(interpretation.question) == (not terms)


def test_a_price_break_keeps_its_minimum_and_each_item_of_a_shared_rfq_its_own_price():
    breaks = mail("$11.20 each for 100+, or $10.90 each for 500+.", "Re: Request for quotation: BRG-1", BIRCH)
    chosen = read(breaks, {read(breaks).question.text: "10.9"})
    assert facts(chosen) == [("sku", "BRG-1"), ("unit_price", "10.90"), ("min_order_qty", "500")]
    sheet = b"Part,Unit price,Lead time\nBRG-1,11.50,3\nSEAL-40,4.75,10\n"
    shared = read(mail("Attached.", "Re: Request for quotation: 2 items", BIRCH, files=[("quote.csv", sheet)]))
    assert [value for _, value in facts(shared)] == ["BRG-1", "11.50", "3", "SEAL-40", "4.75", "10"]


def test_the_command_gives_facts_with_their_words_and_flags_a_stranger(folder, orders, tmp_path):
    orders()
    (file := tmp_path / "slip.eml").write_bytes(mail("Hello. PO 4471 will slip two weeks.", sender="al@gmail.com"))
    result = leeway("read", file, "--data", folder, "--json", "--as-of", "2026-03-02").json()
    source = {"quote": "PO 4471 will slip two weeks.", "party": "Alder Works"}
    assert (result["kind"], result["conflicts"], result["question"]) == ("disruption", [], None)
    assert result["facts"] == [
        {"field": "po", "value": "PO-4471", **source},
        {"field": "eta", "value": "2026-03-21", **source},
        {"field": "unknown_sender", "value": "al@gmail.com", "quote": "al@gmail.com", "party": "Alder Works"},
    ]


def test_a_model_is_asked_only_about_what_the_rules_leave_and_cannot_give_a_value():
    odd = "PO-4471 toddles thither anon forsooth hither yonder: 24 March."
    with ModelServer() as server:
        server.answers["reader"] = saying_yes("date given")
        assert read(mail("PO-4471 is a week late."), settings=server.settings()).read_by == "rules"
        assert server.requests == []
        interpretation = read(mail(odd), settings=server.settings())
        assert (summarize(interpretation), interpretation.read_by) == ("4471 03-24", "model")
        assert server.requests[0].tools == []
        assert summarize(read(mail(odd.replace("toddles", "might toddle")), settings=server.settings())) == "ASK"
        server.mode, server.answers = "rubbish", {}
        assert read(mail(odd), settings=server.settings()).readings[0].model_fault


WORDS = sorted({word for text, _, _ in SENTENCES for word in text.replace("\\n", " \n ").split(" ")})


@given(st.lists(st.sampled_from([*WORDS, "\t", "0", "$0", "9" * 15, "999 months"]), max_size=30), st.booleans())
def test_any_jumble_of_words_proposes_no_more_than_is_on_order(words, is_a_quote):
    interpretation = read(mail(f"PO-4471 {' '.join(words)}", "Quote" if is_a_quote else "News", ALDER))
    for change in interpretation.detail["changes"]:
        proposed, current = (
            sum(part["quantity"] for part in change[side]["parts"]) for side in ("proposed", "current")
        )
        assert proposed <= current + 1e-6


def test_a_slip_that_a_general_delay_already_covers_is_still_kept_for_its_own_line():
    delayed = COMPANY.with_table("suppliers", table("suppliers", suppliers(status="delayed", delay_days=14)))
    assert summarize(read(mail("PO-4471 will slip two weeks."), records=delayed)) == "4471 03-24"
    assert summarize(read(mail("PO-4471 is on time."), records=delayed)) == "4471 03-10"


@pytest.mark.parametrize("words", ["for the whole order: 2026-03-24", "thanks for your order. 600 are coming"])
def test_a_date_or_the_next_sentence_after_the_word_order_is_no_order(words):
    (reading,) = read(mail(f"PO-4471, {words}")).readings
    assert [value.text for values in reading.candidates for value in values if value.type == "order"] == ["PO-4471"]
