"""Reads the labelled mails, each with the open lines that it is read against."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import polars as pl

from leeway.domain.company import Company
from leeway.domain.schema import TABLES, TableName
from leeway.purchasing.mail.network.answers import Answers, delivery_answers, fact_answers
from leeway.purchasing.mail.network.options import OTHER, YES
from leeway.purchasing.mail.order_book import MailedLine, OrderBook
from leeway.supply.splits import Part

_MAIL = re.compile(r"> (?P<subject>[^|]*)\| (?P<body>.+) => (?P<labels>.+)")
_BRACKETS = re.compile(r"\[\[|\]\]")


@dataclass(frozen=True)
class LabelledMail:
    book: OrderBook
    supplier: str
    written_on: date
    subject: str
    body: str
    for_a_person: Sequence[range]
    """The characters of the body because of which a buyer must answer, decide or ask."""
    answers: dict[MailedLine | None, Answers]
    """By the line that they are about."""


def all_labelled_mails() -> Iterator[LabelledMail]:
    return (mail for file in _files() for mail in labelled_mails(file))


def digest() -> str:
    """Returns a checksum of the mails, by which stale weights are found."""
    return hashlib.sha256("".join(file.read_text("utf-8") for file in _files()).encode()).hexdigest()


def _files() -> list[Path]:
    return sorted((Path(__file__).parent / "mails").glob("*.txt"))


def labelled_mails(file: Path) -> Iterator[LabelledMail]:
    for block in re.split(r"^@ ", file.read_text("utf-8"), flags=re.M)[1:]:
        heading, *rows = filter(None, block.splitlines())
        supplier, day = heading.split(" | ")
        records = [row.split(" | ") for row in rows if not row.startswith(">")]
        book = order_book(supplier, records)
        lines = {key: line for key, po, number, *_ in records for line in book.lines(po) if line.line == number}
        for row in rows[len(records) :]:
            if not (mail := _MAIL.fullmatch(row)):
                raise ValueError(f"{file} has a mail that is not of the form “> subject | body => labels”: {row}")
            pieces = _BRACKETS.split(mail["body"].replace("¶", "\n"))
            ends = [len("".join(pieces[:count])) for count in range(1, len(pieces))]
            spans, answers = list(map(range, ends[::2], ends[1::2])), _answers(mail["labels"].split("; "), lines)
            answers[None]["person"] = YES if spans else None
            subject = mail["subject"].strip()
            yield LabelledMail(book, supplier, date.fromisoformat(day), subject, "".join(pieces), spans, answers)


def order_book(supplier: str, records: Sequence[Sequence[str]]) -> OrderBook:
    orders = [
        {"po": po, "line": line, "sku": sku, "name": name, "supplier": supplier, "quantity": float(quantity)}
        | {"unit_price": Decimal(price), "due_on": datetime.fromisoformat(due).replace(tzinfo=UTC), "min_order_qty": 0}
        for _, po, line, sku, name, quantity, price, due in records
    ]
    items = list({order["sku"]: order for order in orders}.values())
    rows: dict[TableName, list[dict[str, object]]] = {"purchase_orders": orders, "items": items, "offers": items}
    return OrderBook(Company({name: pl.DataFrame(rows[name], schema=TABLES[name].frame_schema) for name in rows}))


def _answers(labels: Sequence[str], lines: dict[str, MailedLine]) -> dict[MailedLine | None, Answers]:
    answers: dict[MailedLine | None, Answers] = {line: {"delivery": None, "price": None} for line in lines.values()}
    of_mail = answers[None] = {"prices": None, "fact": None}
    for key, *words in (label.split() for label in labels if label != "nothing"):
        if key in lines:
            answers[lines[key]] |= _line_answers(lines[key], words)
        elif key == "prices":
            of_mail["prices_from"] = _day("".join(words[1:]))
            of_mail["prices"] = OTHER if of_mail["prices"] else Decimal(words[0].rstrip("%"))
        else:
            first, last = next((word for word in words if ".." in word), "..").split("..")
            units = next((float(word) for word in words if ".." not in word), None)
            of_mail |= {"fact": OTHER} if of_mail["fact"] else fact_answers(key, _day(first), _day(last), units)
    for line in lines.values():
        if not answers[line]["delivery"]:
            answers[line].setdefault("confirmed", None)
    return answers


def _line_answers(line: MailedLine, words: Sequence[str]) -> Answers:
    match words:
        case ["cancelled"]:
            return delivery_answers(line, [])
        case ["ok"]:
            return {"confirmed": YES}
        case ["price", amount]:
            return {"price": None if Decimal(amount) == line.unit_price else Decimal(amount)}
        case [day] if day == line.latest_date.isoformat():
            return {"confirmed": YES}
        case [day]:
            return delivery_answers(line, [Part(quantity=line.to_come, on=date.fromisoformat(day))])
    pairs = zip(map(float, words[::3]), map(date.fromisoformat, words[1::3]), strict=True)
    return delivery_answers(line, [Part(quantity=quantity, on=day) for quantity, day in pairs])


def _day(text: str) -> date | None:
    return date.fromisoformat(text) if text else None
