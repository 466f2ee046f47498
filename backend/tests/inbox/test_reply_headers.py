"""Each kind of reply reaches a real SMTP server with the headers that keep it in its thread."""

import pytest

from testkit import shipments, supplier_mail
from testkit.customer_orders import COMPLAINT, ON_RECORD, order_row, write_customer_orders
from testkit.in_process import running_desk
from testkit.inbox import arrive, mail
from testkit.machine import eventually, on_both_databases
from testkit.threads import WRITERS, pasted

OUTLOOK_ID = f"<{'AM9PR07MB7187' * 7}@AM9PR07MB7187.eurprd07.prod.outlook.example>"


def thread_headers(sent):
    """Reads them undecoded, as a mail program does: an id that is folded or encoded matches nothing."""
    raw = {name: value.split() for name, value in sent.raw_items()}
    return raw.get("In-Reply-To"), raw.get("References")


def send_mails(desk, mailbox, case, held=0):
    """Executes the case's addressed mails, and returns them by recipient as the server got them."""
    case = eventually(lambda: (now := desk.case(case))["status"] in ("proposed", "escalated") and now)
    drafts = [action for action in case["actions"] if action["type"] == "email" and action["status"] == "draft"]
    drafts, before = [action for action in drafts if action["to"]], len(mailbox.messages)
    requisitions = [action for action in case["actions"] if action["type"] == "requisition"]
    desk.execute(case, drafts + requisitions)
    eventually(lambda: len(mailbox.messages) == before + len(drafts) - held)
    return {str(sent["To"]): sent for sent in mailbox.messages[before:]}


@pytest.fixture
def open_desk(clock, mailbox, database_env):
    return lambda folder: running_desk(folder, clock, mailbox.env | database_env)


@on_both_databases
@pytest.mark.long
def test_each_order_of_a_complaint_is_answered_in_the_customers_thread(open_desk, mailbox, tmp_path):
    orders = [order_row(), order_row(order="SO-1002")]
    with open_desk(write_customer_orders(tmp_path / "orders", customer_orders=orders, invoices=[])) as desk:
        headers = {"Message_ID": "<id@nordkap.example>", "References": "<first@nordkap.example>"}
        complaint = bytes(mail(f"SO-1001 and SO-1002. {COMPLAINT}", "SO-1001 is late", ON_RECORD, **headers))
        entry = arrive(desk, complaint.replace(b"<id@nordkap.example>", OUTLOOK_ID.encode()))
        desk.post(f"/inbox/{entry['id']}/answer", {"answer": "All of them"})
        desk.inbox_entry(entry)
        arrive(desk, mail(COMPLAINT, "SO-1001", "stranger@far.example", Message_ID="<other@far.example>"))
        replies = [send_mails(desk, mailbox, case)[ON_RECORD] for case in desk.everything("/cases", kind="order")]
    assert list(map(thread_headers, replies)) == [([OUTLOOK_ID], ["<first@nordkap.example>", OUTLOOK_ID])] * 2
    assert {reply["Subject"] for reply in replies} == {"Re: SO-1001 is late", "Your order SO-1002"}


@pytest.mark.long
def test_each_party_of_a_thread_is_answered_under_a_mail_that_they_have(desk, mailbox):
    earlier = pasted("sales@alder.example: We loaded 24 pallets.", "driver: I have 24 on my papers.")
    headers = {"Message_ID": "<count@depot.example>", "Cc": "sales@alder.example"}
    entry = arrive(desk, mail(f"We counted 22.\n\n{earlier}", "Load 7001", WRITERS["warehouse"], **headers))
    case = desk.when({"id": entry["case_id"]}, "proposed")
    case = desk.post(
        f"/threads/{case['id']}/addresses",
        {
            "version": case["version"],
            "parties": [
                party["id"] for party in case["resolution"]["parties"] if party["role"] in ("driver", "warehouse")
            ],
        },
    )
    sent = send_mails(desk, mailbox, case)
    in_thread = (["<count@depot.example>"], ["<count@depot.example>"])
    assert {to: thread_headers(reply) for to, reply in sent.items()} == {
        "warehouse@depot.example": in_thread,
        "sales@alder.example": in_thread,
        "dee@haul.example": (None, None),
    }
    assert {reply["Subject"] for reply in sent.values()} == {"Re: Load 7001"}

    by_header = {"In_Reply_To": sent["warehouse@depot.example"]["Message-ID"]}
    answers = [
        mail("We counted 23 pallets.", "The count", WRITERS["warehouse"], **by_header),
        mail("I have 25 pallets.", "AW: Re: Load 7001", WRITERS["driver"]),
    ]
    assert [arrive(desk, answer)["case_id"] for answer in answers] == [case["id"]] * 2
    for other in (mail("Hello.", "Load 7001", WRITERS["driver"]), mail("Hello.", "Re: Load 7001")):
        assert arrive(desk, other)["case_id"] is None


def test_an_award_answers_the_suppliers_quote_and_a_first_mail_answers_nothing(desk, mailbox):
    case = desk.only_case()
    rfq = send_mails(desk, mailbox, case)[supplier_mail.BIRCH]
    assert thread_headers(rfq) == (None, None)
    headers = {"Message_ID": "<quote@birch.example>", "In_Reply_To": rfq["Message-ID"]}
    words = "We can supply 1000 of BRG-1 at $11.50 each, with a lead time of 3 days."
    supplier_mail.post(desk, supplier_mail.mail(words, f"Re: {rfq['Subject']}", supplier_mail.BIRCH, **headers))
    desk.post(f"/cases/{case['id']}/award", {"version": desk.when(case, "proposed")["version"], "as_planned": True})
    award = send_mails(desk, mailbox, case)[supplier_mail.BIRCH]
    assert thread_headers(award) == (["<quote@birch.example>"], [rfq["Message-ID"], "<quote@birch.example>"])
    assert award["Subject"] == f"Re: {rfq['Subject']}"


@pytest.mark.long
@pytest.mark.parametrize(("subject", "reply"), [("AW: TS-4101", "Re: TS-4101"), ("Update", "Request for shipment TS")])
def test_a_request_to_a_carrier_answers_its_report(open_desk, mailbox, clock, tmp_path, subject, reply):
    clock.now = shipments.NOW
    with open_desk(shipments.copy_company(tmp_path / "shipments")) as desk:
        words = "TS-4101 could not be delivered: the consignee was closed."
        report = shipments.mail(shipments.HARRIER, words, subject)
        entry = arrive(desk, f"Message-ID: <report@harrier.example>\nReferences: <=?utf-8?q?a=0Ab?=>\n{report}")
        sent = send_mails(desk, mailbox, {"id": entry["case_id"]}, held=1)  # The notice waits for the carrier.
    assert thread_headers(sent[shipments.HARRIER]) == (["<report@harrier.example>"], ["<report@harrier.example>"])
    assert sent[shipments.HARRIER]["Subject"].startswith(reply)
