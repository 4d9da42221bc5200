"""How far a claim reaches: the pieces that lead up to it, and those that go on with it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from hearts.neutralizing.lexicon import parts_of_speech
from hearts.rewriting.editor import asides
from hearts.rewriting.editor.epithets import start_of_epithets
from hearts.rewriting.editor.fillers import is_filler
from hearts.rewriting.editor.grammar import (
    HELPING_VERBS,
    OPENERS,
    is_clause,
    is_order,
    may_hold_a_verb,
    opening_verb,
    plain_words,
    verb_at,
    verb_forms,
    words,
)
from hearts.rewriting.editor.groups import (
    names_people,
    particulars,
    states_a_rule,
)
from hearts.rewriting.editor.pieces import (
    CONDITION,
    CONSEQUENCE,
    CONTRAST,
    REASON,
    RELATIVE,
    Piece,
    joined,
)

Kind = Literal["clause", "aside", "guess", "remark"]

SWEEPING = re.compile(
    r"\b(?:never|always|all|only|just|too|can['’]?t|cannot|don['’]?t|won['’]?t|tend|hate|love|lack"
    r"|rarely|constantly|easily|prefer|care|expect|refuse|struggle|nothing|everything|anything)\b",
    re.IGNORECASE,
)
THEY = re.compile(r"(?:they|those people|these people|that lot)(?:['’](?=re|ll|ve))?", re.I)
_ONE_OF_THEM = re.compile(r"s?he(?: is|['’]s) (?:an? )?(?:(?:wo)?man|girl|boy|guy|blonde?)", re.I)


@dataclass(frozen=True)
class Claim:
    """The pieces from `first` up to `stop`. `reading` is what they say, as a sentence of its own.

    `doubts` are the readings of last pieces that may be either more of the claim or a fact.
    A remark is a trait pinned on one person, and `narrow` is then the comparison alone.
    """

    first: int
    stop: int
    kind: Kind
    reading: str
    subject: str = ""
    doubts: tuple[str, ...] = ()
    narrow: "Claim | None" = None


def with_sequels(claim: Claim, pieces: Sequence[Piece]) -> Claim:
    """Take in what goes on with the claim: "and overpaid", "and they never turn up"."""
    for piece in pieces[claim.stop :]:
        body = piece.body
        if (
            not body
            or particulars(body, opens=False)
            or states_a_rule(body)
            or re.search(r"[.()]", piece.joint)
        ):
            break
        # "A, as X, and do B": the second comma closes the claim.
        inserted = pieces[claim.first].is_subordinate and "," in pieces[claim.first].joint
        if inserted and piece.joint == ", " and not _is_listed(pieces, claim.stop):
            break
        if inserted and piece.joint == ", and " and opening_verb(body):
            break
        if claim.kind == "clause":
            sure, reading = _goes_on(claim, piece)
        else:
            sure, reading = _describes_too(claim, pieces[claim.first], piece), ""
        if reading:
            claim = replace(claim, stop=claim.stop + 1, doubts=(*claim.doubts, reading))
        elif sure:
            claim = replace(claim, stop=claim.stop + 1, reading=claim.reading + joined([piece]))
        else:
            break
    return claim


def _describes_too(claim: Claim, first: Piece, piece: Piece) -> bool:
    """As the last words do in "being Asian and good at maths"."""
    if piece.follows("who"):
        return names_people(claim.reading)
    if piece.links[:1] == ["and"] and piece.follows(CONSEQUENCE) and first.joint != " ":
        return not is_clause(piece.body) and not opening_verb(piece.body)
    if piece.links not in (["and"], ["or"]) or (claim.kind == "aside" and first.joint == " "):
        return False
    found = plain_words(piece.body)
    if "ADJ" in parts_of_speech(found[0]) and not may_hold_a_verb(piece.body):
        return not is_clause(piece.body) and not OPENERS & set(found[:2])
    return len(found) < 3 and not opening_verb(piece.body) and verb_at(piece.body) is None


def _is_listed(pieces: Sequence[Piece], index: int) -> bool:
    """As "rude" is in "loud, rude and late"."""
    ending = any(piece.links in (["and"], ["or"]) for piece in pieces[index + 1 : index + 3])
    return ending and len(words(pieces[index].body)) < 3


def _goes_on(claim: Claim, piece: Piece) -> tuple[bool, str]:
    """Whether the piece is surely more of the claim or, if it may be, what it says."""
    body, found = piece.body, plain_words(piece.body)
    if piece.follows(RELATIVE, CONDITION):
        return not re.search(r"\b(?:the|our|will)\b", body) or "they" in found, ""
    if they := THEY.match(body):
        if piece.follows(CONSEQUENCE) and re.search(r"\b(?:will|won['’]t)\b|['’]ll", body):
            return False, ""
        said = f"{claim.subject} {body[they.end() :].strip()}".replace(" re ", " are ")
        return (True, "") if piece.follows(REASON) or SWEEPING.search(body) else (False, said)
    if piece.follows(CONSEQUENCE) or piece.is_subordinate or re.search(r"[;:—–-]", piece.joint):
        return False, ""
    verb = opening_verb(body)
    if verb and piece.follows(CONTRAST):
        return False, ""
    describes = bool(parts_of_speech(found[0]) & {"ADJ", "ADV"}) or found[0].endswith(("ed", "ing"))
    if len(found) < 3 and verb_at(body) is None and not OPENERS & set(found):
        return bool(piece.links) or describes or (len(found) == 1 and not is_order(body)), ""
    if verb and (verb in HELPING_VERBS or "VBP" in verb_forms(verb) or "VB" in verb_forms(verb)):
        singular = verb in ("is", "was", "has", "does", "isn't", "doesn't", "hasn't", "were", "had")
        if singular or found[0] in ("please", "let's") or (not piece.links and not describes):
            listed = not piece.links and not singular and not {"the", "your"} & set(found)
            return False, f"{claim.subject} {body}" if listed and found[0] != "please" else ""
        if SWEEPING.search(body) or (describes and not {"the", "your"} & set(found)):
            return True, ""
        return False, f"{claim.subject} {body}"
    if is_clause(body) or (verb and "VBZ" in verb_forms(verb) and found[1] != "of"):
        return False, ""
    if asides.is_aside(body) or is_filler(body) or may_hold_a_verb(body):
        return False, ""
    if describes and not {"the", "our", "no"} & set(found[:3]):
        return True, ""
    return not claim.first and bool(piece.links) and len(found) < 5 and "the" not in found, ""


def widened(claim: Claim, pieces: Sequence[Piece], taken: int) -> Claim:
    """Take in "let's face it" before the claim, and "aren't they" after it."""
    first, stop = claim.first, claim.stop
    while first > taken and is_filler(pieces[first - 1].body):
        first -= 1
    # "Because she's a woman and women are ..." is one reason.
    premise = pieces[first - 1] if first > taken and pieces[first].links == ["and"] else None
    if premise and premise.follows(REASON) and _ONE_OF_THEM.fullmatch(premise.body):
        first -= 1
    if claim.kind == "aside":
        first = min(first, start_of_epithets(pieces, claim.first, taken))
    for piece, following in _neighbours(pieces[stop:]):
        if piece.links not in ([], ["as"]) or not is_filler(piece.body):
            break
        if following and following.body and not following.links and following.joint == ", ":
            break
        stop += 1
    return replace(claim, first=first, stop=stop)


def _neighbours(pieces: Sequence[Piece]) -> Iterator[tuple[Piece, Piece | None]]:
    yield from zip(pieces, [*pieces[1:], None], strict=False)
