# ruff: noqa: RUF001, E501
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leeway.extraction.candidates import CandidateFinder, id_finder, shift_of
from leeway.extraction.ids import KnownIds
from leeway.extraction.spans import sentences

MONDAY = date(2026, 3, 2)
ORDERS = KnownIds(["PO-4471", "PO-4472", "PO-2025-0012", "PO-2026-0012", "4500012345", "P00031"], ["order", "PO"])
FIND = CandidateFinder(MONDAY, [id_finder("order", ORDERS)])


def summary(text, find=FIND):
    def described(value):
        meaning = (f"{value.least}.." if value.least else "") + "|".join(value.values)
        unit = "%" if value.type == "percent" else f" {value.unit}" if value.unit else ""
        return meaning.replace("2026-", "") + unit

    return "; ".join(map(described, find(text)))


def cases(table):
    return [tuple(part.strip() for part in line.split("=>")) for line in table.strip().splitlines()]


DATES = """
ships on the 14th. => 03-14
the 1st => 04-01
on the twenty-first. => 03-21
the 3rd of next month => 04-03
from 10 April to the 24th => 04-10; 04-24
from 28 March to the 3rd => 03-28; 04-03
ETA 2026-04-09T10:00:00+01:00 => 04-09; 10:00
14-Mar-26, 15MAR26 or March 16th, 2026 => 03-14; 03-15; 03-16
It is due on 14. März or on 15 de abril => 03-14; 04-15
Friday => 03-06
next Friday => 03-13|03-06
next Tuesday => 03-10
Friday next week, or a week on Thursday => 03-13; 03-12
last Friday => 02-27
Friday 14 March => 03-14|03-13
Fri, Mar 13 and 12 March (Thu) => 03-13; 03-12
3/4 => 03-04|04-03
Los Angeles to El Paso on 3/4 => 03-04|04-03
Friday 3/4 => 04-03
ordered 25/2, due 3/4 => 02-25; 04-03
ordered 2/25, due 3/4 => 02-25; 03-04
25/3 and 3/26/2026 and 03.04.2026 => 03-25; 03-26; 04-03
end of March, mid-April, end of next week, month end => 03-31; 04-13..04-15; 03-13; 03-31
the last week of March => 03-25..03-31
Monday in week 12 => 03-16
CW 12, w/c 23 March, week 14/15 => 03-16..03-20; 03-23..03-27; 03-30..04-10
6-17 April => 04-06..04-17
closed from 6 to 17 April => 04-06..04-17
closed between the 6th and the 17th of April => 04-06..04-17
closed April 6-17, 2026 => 04-06..04-17
closed Monday 16 and Tuesday 17 March => 03-16..03-17
L'usine sera fermée du lundi 20 au vendredi 24 avril => 04-20..04-24
it will be at your works on 25.03 => 03-25
the price is now 25.03 => 25.03
from 20.04. we supply 15 per week => 04-20; 15
it comes Friday week. => 03-13
closed 30 March - 3 April => 03-30..04-03
moved from 6 April to 17 April => 04-06; 04-17
in two weeks; 3 days ago; tomorrow => 03-16; 02-27; 03-03
in 4 weeks after the order => 4 week
It is running late this week => 03-02..03-06
on 12 May => 05-12
on 12 March 2025 pcs => 03-12; 2025 piece
We may ship 20. The other 12 may be late. => 20; 12
3/4" bolts, 3/4 of the order, open 24/7, 12.50 each, 2-3 weeks => 12.50; 2..3 week
a 3rd party has the 2nd batch, the first of two; it sat there for a week => 2; 1 week
We have 5 out, 3 set; ask Marco or Julio in Santo Domingo about the mars order => 5; 3 set
on hold until November => 11-01..11-30|2025-11-30
a strike 10 to 12 March => 03-10..03-12
move 10 to 12 March => 10; 03-12
ship 2 March 26 => 03-02|03-26
Apr-26, 10 am tomorrow => 04-26; 10:00; 03-03
5 Mart'ta, 20 Mart'a kadar => 03-05; 03-20
As peças saem a 6 de abril, pelo que chegam no dia 9. => 04-06; 04-09
Sun-hee Park sells big ones, Mon-Fri 09:00-18:00 => 09:00..18:00
La entrega será el día 9 por la tarde. => 03-09
31 February => 31
Die Lieferung kommt am 12. März, der Rest am 16.04. per LKW. => 03-12; 04-16
Guten Morgen, die Ware kommt morgen früh. => 03-03
Guten Morgen Herr Freitag =>
Pani Joanno, te większe będą 10 marca. => 03-10
Wir liefern Ende März, in KW 12 oder nächste Woche Dienstag. => 03-31; 03-16..03-20; 03-10
Wir haben vom 6. bis 17. April geschlossen. => 04-06..04-17
Betriebsferien sind vom 06.04. bis 17.04.2026. => 04-06..04-17
Der Termin wird vom 6. auf den 17. April verschoben. => 04-06..04-17
Die Lieferung kommt am 3/4, in 10 Tagen oder am Do., 12. März. => 04-03; 03-12; 03-12
La entrega será el 12 de marzo de 2026, mañana por la mañana o el próximo martes. => 03-12; 03-03; 03-10
Cerramos del 6 al 17 de abril y a finales de mayo. => 04-06..04-17; 05-21..05-31
Llegará el viernes 13, no el fin de semana. => 03-13
La livraison est prévue le 1er avril, semaine 12, mardi prochain ou dans dix jours. => 04-01; 03-16..03-20; 03-10; 03-12
Nous sommes fermés du 6 au 17 avril et fin mars. => 04-06..04-17; 03-31
La commande part le 12 sept. avec le reste. => 09-12
La consegna è prevista per il 12 marzo, domani o a fine mese. => 03-12; 03-03; 03-31
Siamo chiusi dal 6 al 17 aprile. => 04-06..04-17
A entrega será no dia 12 de março, na próxima terça-feira ou em 10 dias. => 03-12; 03-10; 03-12
De levering komt op 12 maart, volgende week of over twee weken. => 03-12; 03-09..03-13; 03-16
Dostawa będzie 12 marca 2026 r., 16.04 lub w przyszły wtorek. => 03-12; 04-16; 03-10
Zakład jest zamknięty od 6 do 17 kwietnia. => 04-06..04-17
Sipariş 12 Mart'ta veya 10 gün içinde teslim edilecek. => 03-12; 03-12
订单4471将于3月12日到货，其余下周二或三月底。 => PO-4471; 03-12; 03-10; 03-31
工厂4月6日至17日停产。 => 04-06..04-17
納期は２０２６年３月１２日（木）、残りは来週の火曜日です。 => 03-12; 03-10
จะส่งวันที่ 12 มีนาคม 2569 หรือ๑๕มี.ค.69 หรือพรุ่งนี้ => 03-12; 03-15; 03-03
"""
NUMBERS = """
two hundred and fifty of the 1,200 pcs at $4.50, up 5%, by 3pm => 250; 1200 piece; 4.50 USD; 5%; 15:00
a dozen pallets, 2k, BRG-7310, the one, 200-300 units => 12 pallet; 2000; 200..300 piece
$1,234.50; 1.234,50 €; EUR 12,50; USD12.40/pc => 1234.50 USD; 1234.50 EUR; 12.50 EUR; 12.40 USD
$15 CAD; forty dollars; CHF 1'200; ALL 500 ship at £3 => 15 CAD; 40 USD; 1200 CHF; 500; 3 GBP
EUR 4.20/100 pcs, 4.20 EUR/100 pcs, $1.2M => 4.20 EUR; 100 piece; 4.20 EUR; 100 piece; 1200000.0 USD
500 EUR 4.20 => 500; 4.20 EUR
It is 1.200 now, or 1.200 pcs, at 11,50 or 0.125 => 1.200|1200; 1200 piece; 11.50; 0.125
12 tons, 500 kg, 40 lbs, -18 °C, 2-8°C => 12 metric_ton; 500 kilogram; 40 pound; -18 degC; 2..8 degC
a fortnight, 10 working days, a week and a half, a two-week delay => 2 week; 10 working day; 1.5 week; 2 week
a few days, 48h, 1 week and 3 days, one year => 2..5 day; 48 hour; 10 day; 12 month
open 9am-5pm, at 14:30 CET => 09:00..17:00; 14:30
Der Preis ist 1.200 € für 1,250 kg, also 11,50 Euro und 5 Prozent mehr. => 1200 EUR; 1.250 kilogram; 11.50 EUR; 5%
Wir liefern zweihundert Stück eine Woche später, um 14.30 Uhr. => 200 piece; 1 week; 14:30
Das ist ein Problem und dauert zehn Werktage. => 10 working day
El precio de 1.200 unidades sube un 5 %, con dos semanas de retraso. => 1200 piece; 5%; 2 week
Nous avons 1 200 pièces à 11,50 € pour 14h30, avec un retard de trois jours ouvrés. => 1200 piece; 11.50 EUR; 14:30; 3 working day
El retraso es de unas semanas. => 2..5 week
Il ritardo è di due settimane per 300 pezzi. => 2 week; 300 piece
O atraso é de 5 dias úteis para 300 peças a R$ 11,50. => 5 working day; 300 piece; 11.50 BRL
De levering van 300 stuks is drie weken later. => 300 piece; 3 week
Dostawa 1 200 szt. opóźni się o dwadzieścia pięć dni lub o tydzień. => 1200 piece; 25 day; 1 week
Fiyat %5 arttı ve 300 adet için iki hafta gecikme var. => 5%; 300 piece; 2 week
有一个问题：三百五十件将延迟两周，单价12.5元。 => 350 piece; 2 week; 12.5 CNY
300個は3日間遅れ、1,200円になります。 => 300 piece; 3 day; 1200 JPY
สินค้า300ชิ้นล่าช้าสองสัปดาห์ราคา1,200บาท => 300 piece; 2 week; 1200 THB
Tel. 0711 4471-20, +49 711 1234567, (312) 555-0100 x12 => 0711 4471-20 phone; +497111234567 phone; (312) 555-0100 phone
po4471@birch.example, www.birch.example/24h => po4471@birch.example mail; www.birch.example/24h link
"""


@pytest.mark.parametrize(("text", "expected"), cases(DATES) + cases(NUMBERS))
def test_values_are_read_as_their_language_writes_them(text, expected):
    assert summary(text) == expected


def test_a_date_with_no_year_crosses_new_year():
    assert summary("due 20 December, now 8 January", CandidateFinder(date(2026, 12, 28))) == "12-20; 2027-01-08"


def test_a_story_looks_back():
    assert summary("on Friday, and on the 14th", CandidateFinder(MONDAY, past=True)) == "02-27; 02-14"


def test_a_cell_follows_the_language_of_its_mail():
    find = FIND.for_text("Anbei die neuen Termine für Ihre Bestellung.")
    assert (summary("3/4", find), summary("1.200", find)) == ("04-03", "1200")


@pytest.mark.parametrize(
    ("text", "lands"), [("10 working days", "03-16"), ("a week and a half", "03-13"), ("one month", "04-02")]
)
def test_a_duration_moves_a_date(text, lands):
    assert f"{shift_of(FIND(text)[0]).after(MONDAY):%m-%d}" == lands


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("PO 4471, po#4471, P.O. No. 4471, po4471, your order 4471", [("PO-4471",)] * 5),
        ("Bestellung 4471, pedido nº 4471, commande n° 4471, zamówienia nr 4471", [("PO-4471",)] * 4),
        ("4471 numaralı sipariş, 订单4471已, 关于PO-4471的, 注文番号４４７１は, ใบสั่งซื้อ4471จะ", [("PO-4471",)] * 5),
        ("POs 4471 and 4472, 200 pcs", [("PO-4471",), ("PO-4472",)]),
        ("PO 4471/4472", [("PO-4471",), ("PO-4472",)]),
        ("order 0012", [("PO-2025-0012", "PO-2026-0012")]),
        ("PO 2026/0012", [("PO-2026-0012",)]),
        ("re 4500012345 and PO 31", [("4500012345",), ("P00031",)]),
        ("SO-4471, invoice 4471, PO-44712, 4471 units, order 4471 units, Bestellung 4471 Stück", []),
    ],
)
def test_ids_are_spelled_as_in_the_data(text, ids):
    assert [mention.ids for mention in ORDERS.find(text)] == ids


def test_bare_and_unknown_ids_are_found_only_when_asked_for():
    assert [mention.id for mention in ORDERS.find("4471 is late, see Rechnung 4472", bare=True)] == ["PO-4471"]
    assert [(mention.text, mention.ids) for mention in ORDERS.find("PO 9999 is late", unknown=True)] == [
        ("PO 9999", ())
    ]


@pytest.mark.parametrize(
    "expected",
    [
        [
            "Dear Ms. Lee,\n\n",
            "We are sorry that the bearings on P.O. No. 4471 will now ship\nMar. 14 at 4.50. ",
            "Sorry!",
        ],
        ["- one\n", "- two\n", "PO-1\t5\n", "PO-2\t6"],
        ["Neuer Termin: 12. März bzw. Do. 19.03. ab Werk. ", "Es sind 20. ", "Danke."],
        ["El Sr. Ruiz envía 20 uds. el 3 abr. por camión. ", "Gracias."],
        ["Pozostałe 400 szt. 20 marca."],
        ["订单延迟。", "请确认！", "谢谢"],
        ["ส่ง 12 มี.ค. 2569 ครับ ", "ขอบคุณ"],
    ],
)
def test_sentences_survive_wrapping_ordinals_and_abbreviations(expected):
    assert [sentence.text for sentence in sentences("".join(expected))] == [text.strip() for text in expected]


WORDS = (
    "the 31st 0 99 may May of next week 3/4 PO 4471 - . , $ two hundred and a half days in Friday \n ½ ٣ FRİ end "
    "März der 12. bis 月 三 日 วัน % : 9pm KW ß \t first"
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=12), st.sampled_from([" ", "", "   "]))
def test_whatever_is_found_has_its_true_position(words, joint):
    text = joint.join(words)
    for mention in [*sentences(text), *FIND(text), *ORDERS.find(text, bare=True, unknown=True)]:
        assert text[mention.start : mention.end] == mention.text
