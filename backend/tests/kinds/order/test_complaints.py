from datetime import date

import pytest

from leeway.company_file import load_company_file
from leeway.domain.readings import Passage
from leeway.feeds.folder import read_folder
from leeway.kinds.order.claims import TOPIC_OF, issue_type_of
from leeway.kinds.order.complaints import complaint_of, complaint_reader
from testkit.companies import NOW
from testkit.customer_orders import write_customer_orders

MESSAGES = {
    "billing": """
        You overcharged us.
        The amount on the bill doesn't match our PO.
        I looked at the invoice. It's wrong.
        We agreed 84 each, but you invoiced 90.
        Invoice says €9,000, order says €8,400.
        Why have we been billed twice?
        The goods arrived on time, but the invoice is too high.
        Nothing was damaged. The price is not what we were quoted.
        We haven't received the invoice for this order.
        Please cancel the duplicate invoice.
        Could you send a copy of the invoice?
        Our 10% discount wasn't applied.
        No complaints about the delivery; the total looks off though.
        There's a freight charge we never agreed to.
        invioce is incorect pls fix
        I have a question about invoice 5512.
        Accounts can't reconcile your invoice with the order confirmation.
        You charged us for 12 units but we ordered 10.
        The invoice came today and is 600 more than the order.
        Sorry for the late reply. The VAT is wrong.
        We were charged the wrong amount for the order.
        The invoice total is different from the order total.
    """,
    "delivery": """
        Where's my order?
        It still hasn't turned up.
        The invoice is fine but the shipment is late.
        This was due last Tuesday.
        We've been waiting for three weeks.
        Any news on SO-1?
        If it is not here by Friday we will cancel. It is already a week overdue.
        We don't want to cancel, we just need to know when it will arrive.
        Tracking says delivered but we never got it.
        You sent the wrong size.
        We ordered 50 and only received 40.
        Not happy that the pallets are late again.
        havent recieved anything yet
        Can you tell me when the pumps will ship?
        The delivery came five days after the promised date, undamaged.
        We paid the invoice last month and the goods have not arrived.
        Nothing wrong with the invoice, but there is no sign of the parcel.
        It arrived late, although nothing was broken or damaged.
        Your truck never showed up.
        The order is late. We accept no liability for damage caused by viruses.
        Could you check if it has shipped?
        We might have to cancel, this is taking forever.
        Two cartons are missing.
    """,
    "billing_and_delivery": """
        Our invoice is wrong and the shipment is late.
        Not only is the order late, you also overbilled us.
        Late delivery & incorrect invoice
        Still waiting for the goods, and the bill is higher than the quote.
        You invoiced the wrong price. Also, where is the pallet?
        We were billed for goods we never received.
        The invoice is wrong and it still has not arrived, the order I mean.
        invoice wrong shipment late
    """,
    "damage": """
        Two housings arrived cracked.
        The boxes were soaking wet, we want a refund.
        It came late and half of it was smashed.
        The motor won't start.
        Not acceptable: the goods are damaged.
        Your driver dropped the crate.
        We will not pay the invoice for damaged goods.
        The drums were leaking when they got here.
        We did not expect damaged parts from you.
    """,
    "cancellation": """
        Please cancel this order.
        We no longer need these.
        I was wondering if we could cancel.
        Cancel it if it hasn't shipped yet.
        It is too late for us now, so cancel the order and refund us.
        We ordered this by mistake.
        We've decided not to go ahead.
        Don't ship the rest of the order.
        We'd like the order cancelled.
        We don't need them any more.
    """,
    "other": """
        Thanks, all good.
        Do you have a catalogue?
        Your driver was rude to our staff.
        Please send the safety data sheet.
        What is your cancellation policy?
        Why was my order cancelled?
        Everything arrived on time and the invoice is correct.
        Please make sure nothing gets damaged.
    """,
}


# Serious complaints in everyday words, or in a place where a reader expects none. A bar stands for a line break.
EASILY_MISSED = {
    "refusal": """
        When it comes we will send it back.
        If it comes tomorrow you can keep it.
        Do not deliver it.
        No more deliveries please.
        We will not be here for it.
        I think we'll leave it, thanks.
        Come and take them back.
        Wir schicken alles zurück.
        Bitte nicht mehr liefern.
        No lo envíen.
        Ne nous livrez plus.
        Non spedite più.
        Já não é preciso enviar.
        Laat maar zitten.
        Proszę nie wysyłać.
        不用发货了。
        ไม่ต้องส่งแล้ว
    """,
    "harm_or_loss": """
        We have had to close.
        My husband passed last week.
        Our fitter slipped in the yard.
        The kids are cold.
        The patients are waiting.
        The plants have gone.
        We have nothing left.
        This is not a minor matter.
        It has made us late.
        The truck went into our gate.
        Bei uns steht alles.
        Le client est parti.
    """,
    "threat": """
        You have until Friday.
        We are taking advice.
        You will be hearing from our people.
        Please take us off your system.
        I will tell everyone.
        We will report you.
        I look forward to taking this to your boss.
        Thank you for your time, we are through.
        You will regret this.
        Jetzt reicht es.
        Vous aurez de nos nouvelles.
    """,
    "goods_or_money": """
        It came today, but only three of them.
        We got 3.
        Make it ten.
        Tracking says delivered.
        We never ordered this.
        We have moved.
        Everything you send is late or broken.
        When do we get a discount?
    """,
    "no_harmless_topic": """
        Our engineer got a buzz from the pump.
        The driver got my colleague.
        The boxes were open.
        Someone collected it.
        We will find someone who can.
        I expect something for the trouble.
        Could you send it to our office?
        Your email shows everyone's details.
        Die Monteure warten.
        Nous ne voulons pas la livraison.
        Nie chcemy dostawy.
    """,
    "beside_a_harmless_topic": """
        Can you come for the boxes tomorrow?
        Can you confirm you will cover it?
        I am writing to give you notice.
        I hope you are happy, the job is off.
        We only have stock until Tuesday.
        The carrier says it is lost.
        Wir prüfen unsere Möglichkeiten.
    """,
    "word_that_begins_like_a_harmless_one": """
        There is mildew on the boxes.
        Todo está podrido.
        El almacén está en llamas.
        Tout est pourri.
        Il y a une surtension.
        Contestiamo il contratto.
        Faremo i nostri diritti.
        O produto está contaminado.
        Er is kortsluiting.
        Wij zijn belazerd.
    """,
    "signature": """
        |Regards|Tom|PS CELLAR SWAMPED
        |Regards|Tom|WE ARE RUINED
        |Regards|Tom|YOU ARE FIRED
        |Thanks|Tom|HERD STARVING.
        |Your Pump Wiped Out Our Stock
        |我们要投诉
        Pay us.
        No thanks.
        |Wasser im Keller
        |Disgraceful
    """,
    "small_print": """
        We accept no responsibility for the spoiled milk.
        A writ is on its way to your registered office.
        The intended recipient was knocked out by the crate.
        Unsubscribe us, we are off to Grundig.
        |Regards|Tom|PS a writ is on its way to your registered office.
    """,
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = write_customer_orders(tmp_path_factory.mktemp("data"))
    config = load_company_file(folder)
    company = read_folder(folder, config.data, config.company, NOW).company

    def read(text):
        return complaint_of(
            complaint_reader(company, [Passage(text=text)], date(2026, 3, 2), ["SO-1001"]).by_rules(), NOW
        )

    return read


@pytest.mark.parametrize("issue", MESSAGES)
def test_a_complaint_is_read_however_it_is_put_or_else_marked(read, issue):
    complaints = [read(line.strip()) for line in MESSAGES[issue].strip().splitlines()]
    misread = [
        complaint
        for complaint in complaints
        if issue_type_of({TOPIC_OF[claim.type] for claim in complaint.claims}) != issue
    ]
    assert [complaint.text for complaint in misread if not complaint.unexplained] == []
    assert len(misread) <= len(complaints) / 4, [complaint.text for complaint in misread]


def test_a_claim_keeps_its_words_and_its_figures(read):
    invoice, late = read("Hello. You billed €9,000 instead of €8,400. It is two weeks late!").claims
    assert (invoice.quote, invoice.amounts) == ("You billed €9,000 instead of €8,400.", (9000, 8400))
    assert (late.type, late.days) == ("late", 14)


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("It is late and the strap injured our storeman.", "harm"),
        ("Die Lieferung ist verspätet, unser Anwalt meldet sich.", "legal_threat"),
        ("Still no bolts. Our line has stopped.", "business_loss"),
        ("La commande est en retard, nous allons changer de fournisseur.", "may_leave"),
        ("It is late. If it is not here by Friday we will cancel.", "may_leave"),
        ("Late again, and your driver swore at our receptionist.", "misconduct"),
    ],
)
def test_a_serious_complaint_beside_a_routine_one_is_named(read, text, claim):
    assert {claim.type for claim in read(text).claims} - {"late", "not_received"} == {claim}


@pytest.mark.parametrize(
    "text",
    [
        "It is late and there were rats in the last crate.",
        "The late bolts swamped our basement.",
        "It is late. We will take this further.",
        "Where is it? Without it we cannot do anything.",
        "Die Lieferung ist verspätet. Das hat ein Nachspiel.",
        "It is late for the regatta.",
        "Where are our blighted dosers?",
    ],
)
def test_a_complaint_that_no_list_holds_is_marked(read, text):
    assert read(text).unexplained


@pytest.mark.parametrize("kind", EASILY_MISSED)
def test_a_serious_complaint_never_passes_for_a_late_delivery(read, kind):
    lines = [line.strip().replace("|", "\n") for line in EASILY_MISSED[kind].strip().splitlines()]
    complaints = [read(f"The order is late. {line}") for line in lines]
    missed = [
        complaint.text
        for complaint in complaints
        if not complaint.unexplained and {claim.type for claim in complaint.claims} <= {"late", "not_received"}
    ]
    assert missed == []


@pytest.mark.parametrize(
    "text",
    [
        "It is late.\n\nThis email is confidential and intended solely for the addressee.",
        "It is late.\n\nRegards\nTom Hale\nACME LTD\n\nWe accept no liability for whatever our staff may write.",
        "Wann kommt die Lieferung ungefähr?",
        "Hi Jo,\n\nAny news on the bolts? No rush, I only need to book the fitter.\n\nThanks\nLucie",
        "Guten Tag, unsere Bestellung ist noch nicht angekommen. Wann können wir damit rechnen?",
        "Bonjour, pouvez-vous nous indiquer la date de livraison de la commande SO-1001 ? Merci",
        "Hola, ¿cuándo llega el pedido SO-1001? Gracias.",
    ],
)
def test_a_routine_question_is_wholly_explained(read, text):
    complaint = read(text)
    assert (complaint.unexplained, {TOPIC_OF[claim.type] for claim in complaint.claims}) == ((), {"delivery"})


def test_words_that_only_the_classifier_finds_harmless_are_kept_to_be_shown(read):
    aside = "Hope the sun is shining at your end."
    complaint = read(f"Morning! Any sign of our order? {aside}")
    assert (complaint.unexplained, complaint.passed_over) == ((), (aside,))
