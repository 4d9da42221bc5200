"""Takes in the trait that a comparison pins on one person: "like most Scots, she is stingy"."""

import re
from collections.abc import Sequence
from dataclasses import replace

from hearts.neutralizing.lexicon import parts_of_speech
from hearts.rewriting.editor.epithets import DEGREE, STATE
from hearts.rewriting.editor.extent import Claim, with_sequels
from hearts.rewriting.editor.grammar import is_clause, opening_verb, words
from hearts.rewriting.editor.groups import names_people, particulars, states_a_rule
from hearts.rewriting.editor.pieces import Piece

_COMPARES = re.compile(
    r"(?:just |very |much )*(?:like|as with|in common with|true to|(?:as )?(?:is )?typical"
    r"|(?:him |her )?being|as (?:an?|befits|.* (?:are|be)$))\b",
    re.IGNORECASE,
)
_PERSON = (
    r"(?P<person>[Hh]e|[Ss]he|(?:(?:Mrs?|Ms|Dr)\.? )?[A-Z][\w-]+(?: [A-Z][\w-]+)?"
    r"|(?:[Tt]he|[Oo]ur|[Mm]y|[Yy]our)(?: [\w-]+){1,3}?)"
)
_TRAIT = re.compile(
    rf"(?:(?:is|['’]s|isn['’]t|will be|can be)(?: {DEGREE})* (?P<quality>[\w-]+)|is not to be"
    r"|(?:is |['’]s )?(?:always|never|rarely)|can['’]?t|cannot|has no|lacks|hates|loves|tends to"
    r"|struggles|craves|needs constant|would rather|(?:talks|drinks|worries|gets) too)\b"
)
_PRESUMED = re.compile(
    r"(?:will |is )?(?:probably (?:won['’]t|can['’]t|struggle|be)|naturally be|bound to be)\b"
)
_TYPE = re.compile(
    rf"{_PERSON} ?(?:is|['’]s) (?:just |such )?(?:an?|the|your) (?:typical|stereotypical|classic) "
    r"(?P<group>.+)"
)


def typecast(pieces: Sequence[Piece], index: int) -> Claim | None:
    """As in "Dev is a typical programmer"."""
    found = _TYPE.fullmatch(pieces[index].body)
    if not found or particulars(found["group"]) or not names_people(found["group"]):
        return None
    claim = Claim(index, index + 1, "remark", found[0], found["person"])
    return _with_more_traits(claim, pieces)


def with_remark(aside: Claim, pieces: Sequence[Piece], taken: int) -> Claim:
    """The aside with the trait that it explains, if there is one."""
    if not _COMPARES.match(aside.reading):
        return aside
    before = pieces[aside.first - 1] if aside.first > taken else None
    after = pieces[aside.stop] if aside.stop < len(pieces) else None
    opening, ends = pieces[aside.first], (aside.first, aside.stop + 1)
    following = after.body if after and not after.links else ""
    if opening.follows("who"):
        person = "" if _is_a_trait(following) else None
    elif before and before.follows("who") and _is_a_trait(before.body) and not opening.links:
        person, ends = "", (aside.first - 1, aside.stop)
    elif (person := _remarked_on(following)) is None and before and not opening.links:
        ends = (aside.first - 1, aside.stop + 1)
        if not is_clause(before.body) or before.body.endswith(" is"):
            person = _remarked_on(f"{before.body} {following}")
        if not following:
            first = aside.first - 1 - (before.links == ["and"] and len(words(before.body)) < 3)
            person, ends = _remarked_on(pieces[first].body), (first, aside.stop)
    if person is None:
        return aside
    return _with_more_traits(Claim(*ends, "remark", aside.reading, person, narrow=aside), pieces)


def _with_more_traits(claim: Claim, pieces: Sequence[Piece]) -> Claim:
    claim = with_sequels(claim, pieces)
    for piece in pieces[claim.stop :]:
        if piece.links != ["and"] or not opening_verb(piece.body) or not _is_a_trait(piece.body):
            break
        claim = with_sequels(replace(claim, stop=claim.stop + 1), pieces)
    return claim


def _remarked_on(clause: str) -> str | None:
    for verb in re.finditer(r" |(?=['’]s )", clause[:50]):
        person = clause[: verb.start()]
        if re.fullmatch(_PERSON, person) and _is_a_trait(clause[verb.end() :]):
            return person
    return None


def _is_a_trait(predicate: str) -> bool:
    if states_a_rule(predicate) or particulars(predicate, of_someone=True):
        return False
    if _PRESUMED.match(predicate):
        return True
    if not (found := _TRAIT.match(predicate)):
        return False
    if re.search(r"\b(?:the|our|this)\b", predicate) or len(words(predicate)) > 8:
        return False
    quality = found["quality"]
    if quality is None or quality in ("always", "never"):
        return True
    parts = parts_of_speech(quality)
    describes = "ADJ" in parts or not parts or quality.endswith("ed")
    return describes and not quality.endswith("ing") and not STATE.fullmatch(quality)
