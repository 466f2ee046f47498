"""A customer's message, and the types of claim that it can make."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Literal

from leeway.domain.base import Record
from leeway.domain.money import Money
from leeway.extraction.claim_sets import load_claim_set
from leeway.llm.errors import Fault

Topic = Literal["billing", "delivery", "damage", "cancellation", "other"]
IssueType = Literal["billing", "delivery", "billing_and_delivery", "damage", "cancellation", "other"]
ClaimType = Literal[
    "wrong_invoice",
    "billing_request",
    "late",
    "not_received",
    "status_request",
    "wrong_goods",
    "damage",
    "cancellation",
    "harm",
    "legal_threat",
    "business_loss",
    "may_leave",
    "misconduct",
]

CLAIM_SET = load_claim_set("complaint", __package__)
SERIOUS_CLAIMS: tuple[ClaimType, ...] = ("harm", "legal_threat", "business_loss", "may_leave", "misconduct")
"""No record can confirm or put right one of these."""

TOPIC_OF: Mapping[ClaimType, Topic] = {
    "wrong_invoice": "billing",
    "billing_request": "billing",
    "late": "delivery",
    "not_received": "delivery",
    "status_request": "delivery",
    "wrong_goods": "delivery",
    "damage": "damage",
    "cancellation": "cancellation",
    **dict.fromkeys(SERIOUS_CLAIMS, "other"),
}

MAX_MESSAGE_CHARS = 20_000


class Claimed(Record):
    """One claim in a customer's message."""

    type: ClaimType
    quote: str
    """For people to check. The deciding agent is never shown it."""
    amounts: tuple[Money, ...] = ()
    days: int | None = None
    """How late the customer says it is."""
    guessed: bool = False
    """The words only hint at it, so the message still counts as unread. Only stored cases have such claims."""
    stood: bool = False
    """The records did not contradict it when it came, so what happens later cannot make it false."""


class Complaint(Record):
    text: str
    received_at: datetime
    sender: str | None = None
    """Null for words that a person pasted or typed."""
    claims: tuple[Claimed, ...]
    unexplained: tuple[str, ...] = ()
    """The clauses that nothing accounts for."""
    passed_over: tuple[str, ...] = ()
    """The sentences that the classifier took for harmless, for whoever sends the reply to glance at."""
    artifact_id: str | None = None
    read_by: Literal["rules", "model"] = "rules"
    fault: Fault | None = None
    """Why a reader model that is set up did not read it."""

    @property
    def has_no_claim(self) -> bool:
        return all(claim.guessed for claim in self.claims)


def issue_type_of(topics: Collection[Topic]) -> IssueType:
    """Returns the issue that these topics add up to.

    Damage and cancellation come first, since they decide what is next.
    """
    if "damage" in topics:
        return "damage"
    if "cancellation" in topics:
        return "cancellation"
    if "billing" in topics:
        return "billing_and_delivery" if "delivery" in topics else "billing"
    return "delivery" if "delivery" in topics else "other"
