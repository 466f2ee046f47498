"""Writes the network's answers into a reading as claims, so that they are shown, checked and corrected as any are."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from leeway.domain.money import decimal_text
from leeway.domain.readings import CandidateValue, Claim, Clause, Reading
from leeway.extraction.claim_sets import load_claim_set
from leeway.purchasing.mail.network.answers import Answers, MailAnswers
from leeway.purchasing.mail.network.opinion import Opinion, Subject
from leeway.purchasing.mail.network.options import Answer
from leeway.purchasing.mail.network.tokens import MailToken, clause_of
from leeway.purchasing.mail.order_book import MailedLine

_OF_FACTS = frozenset(load_claim_set("supplier_facts", "leeway.supply.supplier_facts").claims)
_HARMLESS = frozenset(("payment", "appointment", "all_is_well"))
_ValuesByName = dict[str, tuple[CandidateValue, ...]]


def with_answers(reading: Reading, opinion: Opinion, answers: MailAnswers, *, keeps_facts: bool) -> Reading:
    """Returns the reading with the answers in place of the rules' news. The rules' facts say more, so they may stay."""
    added: dict[tuple[int, int], list[Claim]] = defaultdict(list)
    for subject, own in answers.items():
        writer = _ClaimWriter(opinion, subject, own)
        claims = (
            writer.of_line(subject) if subject else (*writer.of_prices(), *(() if keeps_facts else writer.of_fact()))
        )
        for token, claim in claims:
            clause = clause_of(reading, token)
            added[clause.place].append(claim)
    kept = _HARMLESS | _OF_FACTS if keeps_facts else _HARMLESS

    def rewritten(clause: Clause) -> Clause:
        claims = (*(claim for claim in clause.claims if claim.type in kept), *added[clause.place])
        if claims == clause.claims:
            return clause
        return clause.model_copy(update={"claims": claims, "explained_by": "network"})

    return reading.model_copy(update={"clauses": tuple(map(rewritten, reading.clauses))})


class _ClaimWriter:
    def __init__(self, opinion: Opinion, subject: Subject, answers: Answers) -> None:
        self._answers = answers
        self._grounds = {name: opinion.grounds.get((subject, name, answer)) for name, answer in answers.items()}

    def of_line(self, line: MailedLine) -> Iterator[tuple[MailToken, Claim]]:
        about: _ValuesByName = {"order": (_value("order", line.po),)}
        about |= {"line": (_value("line", line.line),)} if line.line else {"item": (_value("item", line.sku),)}
        match self._answers["delivery"]:
            case None if self._answers.get("confirmed"):
                yield self._claim("on_time", "confirmed", about)
            case "cancelled":
                yield self._claim("cancelled", "delivery", about)
            case "moved":
                yield self._claim("new_date", "day", about | self._values(when="day"))
            case "split":
                yield self._claim(
                    "new_date", "first_part", about | self._values(when="first_day", quantity="first_part")
                )
                yield self._claim(
                    "new_date", "last_day", about | self._values(when="last_day") | self._rest(line, "first_part")
                )
            case "short":
                yield self._claim("new_date", "left", about | self._values(when="first_day", quantity="left"))
                yield self._claim("cancelled", "left", about | self._rest(line, "left"))
        if self._answers["price"]:
            yield self._claim("price", "price", about | self._values(amount="price"))

    def of_prices(self) -> Iterator[tuple[MailToken, Claim]]:
        if isinstance(percent := self._answers["prices"], Decimal):
            claim_type = "price_rise" if percent > 0 else "price_cut"
            yield self._claim(claim_type, "prices", {"percent": (self._as_written("prices", abs(percent)),)})
            yield self._claim("all_prices", "prices", {})
            if self._answers["prices_from"]:
                yield self._claim("takes_effect", "prices_from", self._values(when="prices_from"))

    def of_fact(self) -> Iterator[tuple[MailToken, Claim]]:
        if fact_type := self._answers["fact"]:
            first = "dates" if fact_type == "insolvency" else "first_day"
            values = self._values(**{first: "fact_from"}, last_day="fact_until", units="fact_units")
            yield self._claim(str(fact_type), "fact_units" if "units" in values else "fact", values)

    def _rest(self, line: MailedLine, question: str) -> _ValuesByName:
        return {"quantity": (_value("quantity", Decimal(str(line.to_come)) - Decimal(str(self._answers[question]))),)}

    def _claim(self, claim_type: str, question: str, values: _ValuesByName) -> tuple[MailToken, Claim]:
        token = self._grounds[question]
        assert token
        return token, Claim(type=claim_type, values=values, read_by="network")

    def _values(self, **questions: str) -> _ValuesByName:
        answers = {name: (question, self._answers.get(question)) for name, question in questions.items()}
        return {name: (self._as_written(*asked),) for name, asked in answers.items() if asked[1]}

    def _as_written(self, question: str, answer: Answer) -> CandidateValue:
        """Returns the text's own words where they mean just that. A value that is worked out keeps their unit."""
        value_type = (
            "date" if isinstance(answer, date) else {"price": "money", "prices": "percent"}.get(question, "quantity")
        )
        token, value = self._grounds[question], _value(value_type, answer)
        written = token and token.value(value_type)
        if written and isinstance(answer, date):
            return written if written.days == (answer,) and not (written.least and "fact" in question) else value
        if written:
            return written if written.numbers == (answer,) else value.model_copy(update={"units": written.units})
        return value


def _value(value_type: str, answer: Answer) -> CandidateValue:
    text = decimal_text(answer) if isinstance(answer, Decimal) else str(answer)
    return CandidateValue(type=value_type, text=text, values=(text,))
