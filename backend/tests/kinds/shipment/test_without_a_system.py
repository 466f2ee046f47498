"""With no transport system, the carrier is asked and a tracking event is the proof."""

import base64
import hmac
import unicodedata
from datetime import timedelta

import pytest

from leeway.kinds.shipment.signatures import is_signed
from leeway.settings import Settings
from testkit.shipments import BALTIC, HARRIER, SNOW, changed_fields, copy_company, easypost, last_action, mail

SECRET = "sécret"
LATE = "IN-4729 is delayed. The new ETA is 30 March."


@pytest.fixture(scope="module")
def module_desk(open_shipment_desk):
    env = {f"{tracker}_WEBHOOK_SECRET": SECRET for tracker in ("EASYPOST", "SHIPPO", "AFTERSHIP")}
    with open_shipment_desk(env, with_system=False) as shipping:
        yield shipping


@pytest.fixture
def shipping(module_desk):
    return module_desk.reset()


@pytest.fixture
def edited(shipping):
    """For a test that edits the company's files."""
    yield
    copy_company(shipping.folder)
    shipping.reset().api.scan_and_accept()


def test_the_carrier_is_asked_and_the_case_waits_for_it_to_move(shipping):
    case = shipping.execute(shipping.case_for(SNOW))
    assert (case["status"], shipping.mailbox.recipients) == ("watching", [[HARRIER], ["buyer@corbel.example"]])
    assert "We have asked the carrier to" in shipping.mailbox.messages[1].get_content()
    shipping.receive(easypost("TS-4101", "out_for_delivery", hours=20))
    case = shipping.settled(case)
    assert (case["status"], changed_fields(case)) == ("resolved", {"status": ("in_transit", "out_for_delivery")})


def test_a_shipment_that_is_never_seen_to_move_escalates(shipping):
    case = shipping.execute(shipping.case_for(SNOW))
    shipping.api.context.store.clock.now += timedelta(days=5)
    shipping.api.scan()
    assert shipping.settled(case)["escalation"] == "Nothing had shown it moving by 7 March 2026."


def test_the_customer_is_not_told_of_a_request_that_the_carrier_never_got(shipping):
    shipping.mailbox.replies.append("550 No such user")
    case = shipping.execute(shipping.case_for(SNOW))
    assert (case["status"], "asked the carrier" in last_action(case, "customer_notice")["body"]) == ("escalated", False)


@pytest.mark.parametrize(("city", "status"), [("Dayton", "resolved"), ("Toledo", "escalated")])
@pytest.mark.long
def test_a_redirect_is_proved_only_by_delivery_to_the_new_town(shipping, city, status):
    case = shipping.execute(shipping.case_for("Please send TS-4102 to 15 Union Street, Dayton, OH 45402."))
    shipping.receive(easypost("TS-4102", "in_transit", hours=1))
    assert shipping.settled(case)["status"] == "watching"
    shipping.receive(easypost("TS-4102", "delivered", hours=30, city=city))
    assert shipping.settled(case)["status"] == status


def test_the_next_export_can_be_the_proof(shipping, edited):
    case = shipping.execute(shipping.case_for("TS-4588 is stuck in a carrier outage"))
    shipping.edit_table("shipments", "Mesa Lines", "Harrier Parcel")
    case = shipping.settled(case)
    assert (case["status"], changed_fields(case)) == ("resolved", {"carrier": ("Mesa Lines", "Harrier Parcel")})


def eta_of_the_order(shipping):
    shipping.api.context.scanner.scan()
    eta = shipping.api.context.supply.company["purchase_orders"].filter(po="PO-8801")["eta"][0]
    return eta and str(eta.date())


def test_an_inbound_delay_moves_its_purchase_order_and_the_disruption_links_back(shipping, edited):
    (shipping.folder / "items.csv").write_text("sku,on_hand,daily_demand,shortage_cost\nCELL-5,100,10,50\n")
    (shipping.folder / "offers.csv").write_text("sku,supplier,unit_price,lead_time_days\nCELL-5,Ostrava Sensors,4,21\n")
    shipping.api.scan()
    assert shipping.api.proposed() == []
    case = shipping.case_for(mail(BALTIC, LATE))
    assert eta_of_the_order(shipping) == "2026-03-30"
    (disruption,) = (brief for brief in shipping.api.proposed() if brief["kind"] == "disruption")
    shipping.api.scan()
    links = [
        (link["relation"], link["id"]) for linked in (case, disruption) for link in shipping.api.case(linked)["links"]
    ]
    assert links == [("led_to", disruption["id"]), ("follows_from", case["id"])]


def test_a_strangers_word_moves_no_order_until_it_is_executed(shipping):
    case = shipping.case_for(mail("someone@elsewhere.example", LATE))
    assert eta_of_the_order(shipping) is None
    shipping.execute(case)
    assert eta_of_the_order(shipping) == "2026-03-30"


def test_dismissing_the_report_puts_the_order_back(shipping):
    case = shipping.case_for(mail(BALTIC, LATE))
    shipping.api.post(f"/cases/{case['id']}/dismiss", {"version": case["version"], "reason": "Sent in error"})
    shipping.api.scan()
    assert eta_of_the_order(shipping) is None


def signed(tracker, body, secret):
    key = (unicodedata.normalize("NFKD", secret) if tracker == "easypost" else secret).encode()
    return {
        "easypost": {"X-Hmac-Signature": f"hmac-sha256-hex={hmac.digest(key, body, 'sha256').hex()}"},
        "shippo": {"Shippo-Auth-Signature": f"t=17,v1={hmac.digest(key, b'17.' + body, 'sha256').hex()}"},
        "aftership": {"aftership-hmac-sha256": base64.b64encode(hmac.digest(key, body, "sha256")).decode()},
    }[tracker]


@pytest.mark.parametrize(
    ("tracker", "file"),
    [
        ("easypost", "26-easypost-weather.json"),
        ("shippo", "29-shippo-damaged.json"),
        ("aftership", "31-aftership-customs.json"),
    ],
)
def test_a_trackers_webhook_is_taken_only_with_its_signature(shipping, pytestconfig, tracker, file):
    body = (pytestconfig.rootpath / "eval/shipments/artifacts" / file).read_bytes()

    def post(content, headers):
        return shipping.api.http.post(f"/api/webhooks/{tracker}", content=content, headers=headers)

    good = signed(tracker, body, SECRET)
    refused = [post(body, {}), post(body, signed(tracker, body, "other")), post(body + b" ", good)]
    assert ([reply.status_code for reply in refused], shipping.api.everything("/inbox")) == ([401] * 3, [])
    assert shipping.settled({"id": shipping.inbox_entry(post(body, good).json())["case_id"]})["status"] == "proposed"
    assert post(body, good).json()["duplicate"]


def test_shippos_token_in_the_address_will_do_for_shippo_alone():
    settings = Settings(shippo_webhook_secret=SECRET, easypost_webhook_secret=SECRET)
    tries = [("shippo", SECRET), ("shippo", "other"), ("easypost", SECRET), ("aftership", "")]
    assert [is_signed(tracker, settings, b"{}", {}, token) for tracker, token in tries] == [True, False, False, False]


def test_easyposts_own_signed_sample_is_accepted(sample_data):
    body = (sample_data / "tracking/easypost_signed_event.json").read_bytes().rstrip()
    headers = {"x-hmac-signature": "hmac-sha256-hex=38f3f53c103713df81616a0a186d77141957323ec21d5fe9363db93840f527db"}
    assert is_signed("easypost", Settings(easypost_webhook_secret=SECRET), body, headers, None)
