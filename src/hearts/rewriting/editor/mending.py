"""Closes the gap that a cut leaves, or declines where no good sentence would come of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hearts.neutralizing.lexicon import PREPOSITIONS
from hearts.rewriting.editor import asides
from hearts.rewriting.editor.epithets import judges
from hearts.rewriting.editor.extent import Claim
from hearts.rewriting.editor.fillers import is_filler
from hearts.rewriting.editor.grammar import (
    OPENERS,
    ends_open,
    is_clause,
    is_order,
    is_past,
    is_plural,
    is_question,
    opening_verb,
    plain_words,
    verb_at,
    verb_forms,
    words,
)
from hearts.rewriting.editor.pieces import (
    CONCESSION,
    CONDITION,
    CONSEQUENCE,
    CONTRAST,
    REASON,
    RELATIVE,
    Piece,
    Sentence,
    joined,
)
from hearts.rewriting.editor.references import standing_alone
from hearts.rewriting.editor.wholeness import can_end, can_start, has_main_clause, is_an_opener

_FULL_STOP = ". "
_COORDINATION = re.compile(
    rf"\W*?(?:[;:—–.!?]|\s-+|\b(?:and|or|{CONTRAST}|{CONSEQUENCE})\b)"
    rf"(?:\s+(?:{CONTRAST}|{CONSEQUENCE})\b,?)?\s*",
    re.IGNORECASE,
)
_DASH = re.compile(r"[—–]|\s-+\s|--")
_SURPRISE = re.compile(
    r"\b(?:surprisingly|remarkably|unusually|unexpectedly|amazingly|actually|naturally|predictably"
    r"|of course|inevitably|obviously) (?=\w)"
)
_ELIDED = re.compile(r"\b(?:always|never|all|\w+ly) (?:is|are|do|can|will|have)$")
_QUOTE = re.compile(r"[\"“”]")
_GUESSING = re.compile(r"\b(?:probably|bound to|must be|sure to|no doubt|likely|surely)\b", re.I)


def mended(sentence: Sentence, claim: Claim) -> Iterator[str]:
    """The sentence without the claim, in each way that it can be joined up, best first."""
    pieces = sentence.pieces
    left, cut = list(pieces[: claim.first]), pieces[claim.first : claim.stop]
    right = standing_alone(left, cut, list(pieces[claim.stop :]), claim)
    if right is None:
        return
    closing = sentence.closing
    if not any(piece.body for piece in right):
        closing = _closing(closing, left, cut)
    for kept in _joins(left, cut, right, claim):
        if claim.kind == "aside":
            beside = slice(max(claim.first - 1, 0), claim.first + 1)
            if _GUESSING.search(joined(kept[beside])):
                return
            kept[beside] = [replace(p, body=_without_surprise(p.body)) for p in kept[beside]]
        text = joined(kept)
        if joined(pieces)[0].isupper():
            text = _capitalised(text)
        # "5 p.m." brings its own full stop.
        text = sentence.opening + text + closing.removeprefix("." * text.endswith("."))
        if _balance(text) == _balance(sentence.opening + joined(pieces) + sentence.closing):
            yield text


def _joins(
    left: list[Piece], cut: Sequence[Piece], right: list[Piece], claim: Claim
) -> Iterator[list[Piece]]:
    opening = cut[0].joint
    if _is_entangled(left, cut, right, claim):
        return
    if left and right and (closer := _closer(opening, right[0])) is not None:
        if has_main_clause(kept := [*left, replace(right[0], joint=closer), *right[1:]]):
            yield kept
    elif not left:
        yield from _from_the_start(cut, right)
    elif not right:
        if can_end(left, cut[0], aside=claim.kind == "aside"):
            yield left
    else:
        for joint in _joints(left, cut, right, claim):
            body = _capitalised(right[0].body) if joint.endswith(_FULL_STOP) else right[0].body
            if has_main_clause(kept := [*left, Piece(joint, body), *right[1:]]):
                yield kept


def _is_entangled(
    left: list[Piece], cut: Sequence[Piece], right: list[Piece], claim: Claim
) -> bool:
    """Whether what stays is asserted only together with the cut, or is someone's quoted speech."""
    if "or" in cut[0].links or joined(left).lower().startswith("not only"):
        return True
    if _QUOTE.search(cut[0].joint) or len(_QUOTE.findall(joined(left))) % 2:
        return True
    # "Jess, who can't decide (bisexuals never can), ..." would keep the trait.
    if (
        left
        and left[-1].follows("who")
        and claim.kind == "clause"
        and _ELIDED.search(claim.reading)
    ):
        return True
    describes = len(left) > 1 and not left[-1].links and not is_clause(left[-1].body)
    if describes and cut[0].body.startswith("as ") and _ELIDED.search(cut[0].body):
        return True
    if not right:
        return False
    main = claim.kind != "aside" and not cut[0].is_subordinate
    explains_it = right[0].follows(REASON) and len(right[0].links) == 1
    shares_subject = right[0].links == ["and"] and opening_verb(right[0].body)
    orphaned = left and shares_subject and not has_main_clause(left)
    return "or" in right[0].links or (main and bool(explains_it or orphaned))


def _closer(opening: str, following: Piece) -> str | None:
    """What is left of the next joint, if the cut lies in brackets or between dashes."""
    if "(" in opening and following.joint.lstrip(".!? ").startswith(")"):
        return following.joint.partition(")")[2]
    if _DASH.search(opening) and (dash := _DASH.search(following.joint)):
        rest = following.joint[dash.end() :].lstrip()
        return f", {rest}" if rest and is_clause(following.body) else f" {rest}"
    return None


def _from_the_start(cut: Sequence[Piece], right: list[Piece]) -> Iterator[list[Piece]]:
    while right and is_filler(right[0].body) and len(right) > 1 and not right[1].links:
        right = right[1:]
    if not right or not right[0].body:
        return
    first, joint = right[0], ""
    if "(" in first.joint and right[-1] == Piece(")", ""):
        right = right[:-1]
    # In "our Welsh team, slow like most Celts, installed it", the cut took the subject.
    if first.joint == ", " and first.body[0].islower() and is_past(words(first.body)[0]):
        return
    if first.follows(RELATIVE) or (first.follows(CONDITION) and len(right) == 1):
        return
    if first.is_subordinate and (len(first.links) > 1 or first.follows(CONDITION)):
        joint = first.links[-1] + " "
    elif cut[0].is_subordinate and first.links == ["and"] and right[1:] and not right[1].links:
        joint = cut[0].joint
    elif cut[0].is_subordinate and cut[0].joint.endswith(", ") and asides.is_aside(cut[0].body):
        joint = cut[0].joint.rstrip(", ") + " "
    kept = [Piece(joint, first.body), *right[1:]]
    if can_start(kept, after_so=first.follows(CONSEQUENCE)):
        yield kept


def _joints(
    left: list[Piece], cut: Sequence[Piece], right: list[Piece], claim: Claim
) -> Iterator[str]:
    following, opening = right[0], cut[0].joint
    if not following.body:
        yield following.joint
        return
    coordination = match[0] if (match := _COORDINATION.match(opening)) else ""
    subordinate = claim.kind == "aside" or cut[0].is_subordinate or " being " in cut[0].body
    bare = not following.links and following.joint.strip() in ("", ",")
    # With no mark before the cut, the comma after it closes what an earlier comma opened.
    closes = opening in (" ", " and ", " as ") and "," in joined(left)
    guessed = claim.kind == "guess" and not is_clause(following.body)
    if bare and (guessed or (closes and opening_verb(following.body))):
        yield following.joint
    elif subordinate and bare:
        yield _outer_joint(cut[0], claim) or _after_an_insertion(left, following)
    elif bare and left[-1].is_subordinate and not has_main_clause(left):
        yield following.joint
    elif subordinate:
        hangs = not following.is_subordinate and len(words(joined(left))) < 3
        scrap = following.links == ["and"] and opening != " " and verb_at(following.body) is None
        scrap = scrap and not (is_clause(following.body) or opening_verb(following.body))
        if (hangs and not has_main_clause(left)) or (scrap and len(right) == 1):
            return
        if not ends_open(left[-1].body) and not following.follows(RELATIVE):
            # "Because A and because B" keeps one "because".
            twice = following.follows(REASON) and cut[0].follows(REASON) and following.links[1:]
            shares = following.joint == ", and " and not is_clause(following.body)
            yield opening if twice else " and " if shares and len(left) == 1 else following.joint
    elif following.follows(RELATIVE, CONDITION) or ends_open(left[-1].body):
        return
    elif bare and opening == ", " and opening_verb(following.body) and not has_main_clause(left):
        yield _after_an_insertion(left, following)
    elif not has_main_clause(left) and (len(words(joined(left))) < 4 or not coordination):
        yield re.sub(r"\b[a-z].*", "", opening, flags=re.IGNORECASE | re.DOTALL).rstrip() + " "
    elif not is_clause(following.body) and not following.is_subordinate:
        if opening_verb(following.body) and following.links == ["and"]:
            yield " and "
    else:
        yield from _between_clauses(left, coordination, following)


def _outer_joint(first: Piece, claim: Claim) -> str:
    """The "and" of "and since ...", or the "who" of "who, like ...": these belong to the rest."""
    outer = first.before_link if first.is_subordinate and claim.kind != "aside" else first.joint
    if not re.search(r"[^\s,]", outer) or _opens_the_cut(first):
        return ""
    return outer if re.search(r"however,? $", outer) else outer.rstrip(", ") + " "


def _opens_the_cut(first: Piece) -> bool:
    """Whether its link led to a description that goes, as in "who is cold like most Russians"."""
    return first.links in (["who"], ["and"]) and judges(first.body)


def _between_clauses(left: list[Piece], coordination: str, following: Piece) -> Iterator[str]:
    """A "so" that drew on the cut must not seem to draw on what stood before it."""
    if following.is_subordinate and len(following.links) > 1:
        yield f", and {following.links[-1]} "
        return
    if following.follows(CONCESSION):
        yield following.joint
        return
    moods = {is_order(p.body) or is_question(p.body) for p in (left[0], following)}
    plain_link = coordination.strip(" ,") in ("and", "but", ";")
    if moods == {False} and has_main_clause(left) and "." not in following.joint + coordination:
        yield coordination if plain_link and following.follows(CONSEQUENCE) else ", and "
    yield _FULL_STOP
    if not is_question(following.body):
        yield "; "


def _after_an_insertion(left: list[Piece], following: Piece) -> str:
    """What stands for the two commas of "Sara, like most women, is late"."""
    last, first = left[-1], plain_words(following.body)[0]
    if ends_open(last.body) or following.joint == " ":
        return " "
    verb = opening_verb(following.body)
    subject = plain_words(left[0].body)[0] in OPENERS or is_plural(words(last.body)[-1])
    # "Becky, bless her, needs" keeps both commas of the insertion that stays.
    after_a_name = len(left) == 2 and left[0].body.istitle() and not is_an_opener(left[0])
    if verb and after_a_name and last.joint == ", " and not is_order(following.body):
        return ", "
    if verb and not has_main_clause(left) and (subject or not is_order(following.body)):
        is_inserted = len(left) > 1 and not last.links and not is_an_opener(left[-2])
        return ", " if is_inserted or last.follows(RELATIVE) else " "
    if verb and not is_clause(last.body) and (last.links or "VBD" in verb_forms(verb)):
        return " "
    if is_clause(following.body) and first not in PREPOSITIONS:
        return "; " if has_main_clause(left[-1:]) and not last.is_subordinate else ", "
    if first.endswith("ing") or not is_clause(last.body):
        return ", "
    return " "


def _closing(closing: str, left: list[Piece], cut: Sequence[Piece]) -> str:
    """A question mark goes with the question, and an emoji with the remark."""
    if stop := re.match(r"[.!?]+", cut[0].joint):
        return stop[0]
    closing = re.sub(r" ?[\u2600-\u27bf\ufe0f\u200d\U0001f000-\U0001faff]", "", closing)
    asks = any(is_question(piece.body) for piece in left)
    return closing.replace("?", ".") if not asks else closing.replace(".", "?")


def _without_surprise(text: str) -> str:
    """Without the comparison, "surprisingly articulate" would still imply it."""
    if not (found := _SURPRISE.search(text)):
        return text
    before, after = text[: found.start()], text[found.end() :]
    article = "an " if after[0] in "aeiou" and not after.startswith(("uni", "use")) else "a "
    return re.sub(r"\ban? $", article, before) + after


def _capitalised(text: str) -> str:
    first = text.split(maxsplit=1)[0]
    # "iPhone", a handle and an address keep their case.
    plain_word = first.islower() and not re.search(r"[@/_]|\.\w", first)
    return text[0].upper() + text[1:] if plain_word else text


def _balance(text: str) -> tuple[int, ...]:
    return (
        text.count("(") - text.count(")"),
        text.count("“") - text.count("”"),
        text.count('"') % 2,
    )
