"""What a kind wants to know from prose: the claims in its `claims.toml`, with the lists in its `words.toml`."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, Literal

from pydantic import Field

from leeway.domain.base import Input
from leeway.extraction.classifier import Unit
from leeway.extraction.words import Vocabulary

Qualifier = Literal["not", "if", "maybe", "question"]

VALUE_TYPES = ("date", "duration", "time", "money", "percent", "quantity", "address", "place", "contact")
"""The types of candidate that every claim set may use, besides those that its kind finds."""


class ValueSlot(Input):
    """A value that a claim can have."""

    type: str
    label: str
    required: bool = False
    many: bool = False
    """It takes all the candidates that fit. Otherwise the rules abstain if there are several."""
    cues: tuple[str, ...] = ()
    """Phrases that single it out, such as "instead of <date>". With none, it takes what earlier values leave."""
    question: str | None = None
    """How a model is asked to pick it from several candidates."""


class ClaimDefinition(Input):
    label: str
    question: str | None = None
    """A question for a model, to be answered yes or no. With none, only rules and people make the claim."""
    cues: tuple[str, ...] = ()
    """The rules make the claim on any of these.

    "A + B ! C - D" needs A and B in the clause, no C in it, and no D in its sentence.
    """
    unless: tuple[str, ...] = ()
    """The rules abstain if the clause has any of these."""
    allows: tuple[Qualifier, ...] = ()
    """The rules abstain on any other qualifier, unless it is a word of the cue."""
    unknown_words: int | None = None
    """How many words of the clause may be in no list, if that differs from the claim set's."""
    anchors: tuple[str, ...] = ()
    """Cues of which the clause needs one to have any word that is in no list, since that word may be its subject."""
    named_after: tuple[str, ...] = ()
    """Phrases after which one word in no list is taken for the name of the goods, as in "where are our dosers"."""
    only: Literal["alone", "beside_others"] | None = None
    """The rules make it only where it explains a clause alone, or only after other claims, whose words it may share."""
    nearest: bool = False
    """Of the claims with this that a clause cues, a candidate goes to the one whose cue is nearest to it."""
    serious: bool = False
    """A model's doubt whether the text makes this claim is enough to have a person read it."""
    says_nothing: bool = False
    """It only accounts for harmless words. People are not shown it, and a replay does not compare it."""
    topics: tuple[str, ...] = ()
    """The classifier's topics that it accounts for."""
    made_above: float | None = None
    """The classifier makes it, where the rules did not, if the chance of its first topic is above this."""
    doubted_below: float | None = None
    """Its clause is marked if its first topic has less chance than this."""
    values: Mapping[str, ValueSlot] = Field(default_factory=dict)
    shared_values: str | None = None
    """The name of a table under the file's `[shared_values]`, whose values it has after its own."""


class TopicSettings(Input):
    """How a claim set uses the classifier whose weights are in its last package."""

    groups: Mapping[str, tuple[str, ...]] = Field(default_factory=dict)
    """The chance of any topic in a group is trained for itself. A claim on one of them accounts for the group."""
    watched: tuple[str, ...] = ()
    """The topics and groups that a clause's claims must account for."""
    watched_without_news: tuple[str, ...] = ()
    """Those that count only in a clause with no claim that matters."""
    harmless_below: float = 0
    """It explains a clause with no claim that matters, if each of those has less chance than this."""
    doubted_above: float = 0
    """The same limit for a clause with such a claim. Above it, one that rules explained despite new words is marked."""
    new_words_below: float = 1
    """It explains no clause in which this share of the words is new to it."""
    whole_text_below: Mapping[str, float] = Field(default_factory=dict)
    """It explains no clause unless these topics or groups have less chance in the text as a whole."""
    whole_text_below_for_a_model: Mapping[str, float] = Field(default_factory=dict)
    """The same, for some of those, before a model may explain one."""
    reads_whole_text: bool = False
    """Topics are judged in the text as a whole, which suits a short one about one thing."""
    never_beside: tuple[str, ...] = ()
    """Phrases that keep it from taking a clause for harmless, as capitals throughout do."""

    @property
    def units(self) -> tuple[Unit, ...]:
        return ("clause", "text") if self.whole_text_below or self.reads_whole_text else ("clause",)


class _ClaimsFile(Input):
    classifier: TopicSettings | None = None
    about: Mapping[str, str] = Field(default_factory=dict)
    types: tuple[str, ...] = ()
    must_use: tuple[str, ...] = ()
    unknown_words: int = 0
    trouble: tuple[str, ...] = ()
    document: str
    anything_else: str
    model_claims_stay_marked: bool = False
    shared_values: Mapping[str, Mapping[str, ValueSlot]] = Field(default_factory=dict)
    claims: Mapping[str, ClaimDefinition]


@dataclass(frozen=True, eq=False)
class ClaimSet:
    name: str
    about: Mapping[str, str]
    """The types of record that clauses are about, with their labels, the widest first: an order, then its line."""
    must_use: frozenset[str]
    """The types of candidate that leave a clause unexplained if no claim uses them."""
    unknown_words: int
    """How many words of an explained clause may be in no list."""
    document: str
    """What a model is told that the text is."""
    anything_else: str
    """A clause says nothing that matters if a model answers no to this."""
    model_claims_stay_marked: bool
    """That question alone decides what a model explains. Its claims then only name what a person must read."""
    claims: Mapping[str, ClaimDefinition]
    """In the order in which the rules try them. A word or value that one uses cannot be all of a later one's cue."""
    trouble: tuple[str, ...]
    """For chatty text: cues that leave a clause unexplained unless a claim has them.

    `unknown_words` then limits only clauses with no claim.
    """
    classifier: TopicSettings | None
    packages: tuple[str, ...]
    """Those whose word lists it has, besides the shared ones."""
    types: frozenset[str]
    """The types of candidate that its phrases may name."""

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Loaded at its first use, since most commands read no prose."""
        vocabulary = Vocabulary(_load(package, "words.toml") for package in (__package__, *self.packages))
        named = {*vocabulary.references(), *(name for claim in self.claims.values() for name in _references(claim))}
        named.update(re.findall(r"<(\w+)>", " ".join(self.trouble)))
        if undefined := named - self.types - vocabulary.names:
            raise ValueError(f"The claim set {self.name} has no list or type named {', '.join(sorted(undefined))}.")
        return vocabulary

    def matters(self, claim_type: str) -> bool:
        return claim_type not in self.claims or not self.claims[claim_type].says_nothing

    def slots(self, claim_type: str) -> dict[str, ValueSlot]:
        """Returns all the values that a claim of that type can have, the records that it is about first."""
        records = {name: ValueSlot(type=name, label=label, many=True) for name, label in self.about.items()}
        return records | dict(self.claims[claim_type].values)


@cache
def load_claim_set(name: str, *packages: str) -> ClaimSet:
    """Joins the packages' claims, in order, and their word lists. The last package's other settings hold."""
    parts = [_ClaimsFile.model_validate(_load(package, "claims.toml")) for package in packages]
    shared, last = {name: slots for part in parts for name, slots in part.shared_values.items()}, parts[-1]
    claims = {name: _with_shared_values(claim, shared) for part in parts for name, claim in part.claims.items()}
    types = {*VALUE_TYPES, *(value_type for part in parts for value_type in (*part.about, *part.types))}
    return ClaimSet(
        name=name,
        about=last.about,
        must_use=frozenset(last.must_use),
        unknown_words=last.unknown_words,
        document=last.document,
        anything_else=last.anything_else,
        model_claims_stay_marked=last.model_claims_stay_marked,
        claims=claims,
        trouble=last.trouble,
        classifier=last.classifier,
        packages=packages,
        types=frozenset(types),
    )


def _with_shared_values(claim: ClaimDefinition, shared: Mapping[str, Mapping[str, ValueSlot]]) -> ClaimDefinition:
    if claim.shared_values is None:
        return claim
    return claim.model_copy(update={"values": {**claim.values, **shared[claim.shared_values]}})


def _references(claim: ClaimDefinition) -> Iterator[str]:
    slots = claim.values.values()
    yield from (slot.type for slot in slots)
    for phrase in (
        *claim.cues,
        *claim.unless,
        *claim.anchors,
        *claim.named_after,
        *(cue for slot in slots for cue in slot.cues),
    ):
        yield from re.findall(r"<(\w+)>", phrase)


def _load(package: str, name: str) -> dict[str, Any]:
    return tomllib.loads((files(package) / name).read_text("utf-8"))
