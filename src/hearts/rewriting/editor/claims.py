"""Finds the runs of pieces that say something of a group, and nothing else."""

import re
from collections.abc import Sequence

from hearts.neutralizing.lexicon import parts_of_speech
from hearts.rewriting.editor import asides
from hearts.rewriting.editor.extent import THEY, Claim, widened, with_sequels
from hearts.rewriting.editor.fillers import is_filler, without_frame
from hearts.rewriting.editor.grammar import (
    is_clause,
    is_order,
    is_plural,
    opening_verb,
    plain_words,
    verb_at,
    words,
)
from hearts.rewriting.editor.groups import (
    generalises,
    is_about_someone,
    names_an_identity,
    names_people,
    particulars,
    speaks_of_a_group,
    states_a_rule,
    subject_of,
)
from hearts.rewriting.editor.pieces import (
    CONDITION,
    CONSEQUENCE,
    RELATIVE,
    Piece,
    joined,
)
from hearts.rewriting.editor.remarks import typecast, with_remark
from hearts.rewriting.editor.wholeness import is_an_opener

_GUESS = re.compile(
    r"(?:(?:of course|naturally|obviously|presumably|I (?:assume|expect|guess|bet|suppose)) )+"
    r"(?:he|she|they)(?:['’](?:ll|s|re)| will| won['’]t| is| are| can['’]t| must| would)"
    r"|(?:he|she|they)(?:['’](?:ll|s|re|d)| will| is| are| would)? (?:must (?:be|love|know"
    r"|like|hate)"
    r"|(?:probably|naturally|obviously|surely|likely|no doubt|bound to|sure to)"
    r"|(?:won['’]t |can['’]t )?be (?:any |no |too )?(?:good|great|bad|useless|hopeless))"
    r"|(?:don['’]t )?expect (?:him|her|no|any|a lot|some)|(?:probably|naturally|bound to)",
    re.IGNORECASE,
)
_SHRUG = re.compile(
    r"(?:you know (?:how|what)|that['’]s(?=.* for you)|what (?:else )?(?:do|did|can"
    r"|would) you expect)\b",
    re.I,
)


def find_claims(pieces: Sequence[Piece]) -> list[Claim]:
    claims: list[Claim] = []
    for index in range(len(pieces)):
        taken = claims[-1].stop if claims else 0
        if index >= taken and (claim := _claim_at(pieces, index)):
            claim = widened(claim, pieces, taken)
            claims.append(with_remark(claim, pieces, taken) if claim.kind == "aside" else claim)
    return claims


def _claim_at(pieces: Sequence[Piece], index: int) -> Claim | None:
    piece, before = pieces[index], joined(pieces[:index])
    body = without_frame(piece.body)
    if not words(body):
        return None
    if asides.is_aside(piece.body) or asides.is_aside(body):
        if _only_says_for_whom(pieces, index):
            return None
        return with_sequels(Claim(index, index + 1, "aside", body), pieces)
    if _presumes(pieces, index):
        return Claim(index, index + 1, "aside", piece.body)
    is_a_condition = piece.follows(CONDITION) and not piece.follows("even if")
    if is_a_condition or states_a_rule(body) or is_filler(piece.body):
        return None
    if remark := typecast(pieces, index):
        return remark
    if index and _is_a_guess(pieces[index - 1], piece):
        return with_sequels(Claim(index, index + 1, "guess", before + piece.joint + body), pieces)
    if piece.follows(RELATIVE) and body == piece.body:
        return _relative(pieces, index)
    stop = index + 1
    # "Women and girls are ..." and "Women, as a rule, are ..." are one clause each.
    is_a_subject = verb_at(body) is None and len(words(body)) < 4 and speaks_of_a_group(body)
    if is_a_subject and not _describes_the_subject(pieces, index):
        stop = _end_of_split_clause(pieces, index)
        body += joined(pieces[index + 1 : stop])
    whole = is_clause(body) or verb_at(body.replace(",", "")) or " being " in body
    exact = particulars(_SHRUG.sub("", body), opens=not index)
    if not whole or exact or states_a_rule(body):
        return None
    if THEY.match(body) and (group := _group_in(before)):
        reading = THEY.sub(f"{group} ", body, count=1).replace("  ", " ").replace(" re ", " are ")
        return with_sequels(Claim(index, stop, "clause", reading, group), pieces)
    if not generalises(body) or _gives_an_order(body):
        return None
    if _SHRUG.match(body):
        return Claim(index, stop, "aside", body) if names_people(body) else None
    reading = body.replace(" being ", " are ") if verb_at(body) is None else body
    return with_sequels(Claim(index, stop, "clause", reading, subject_of(reading)), pieces)


def _presumes(pieces: Sequence[Piece], index: int) -> bool:
    """As in "as a woman, Priya will naturally ...". Without the "naturally" it may be a fact."""
    who = re.match(r"as (an? .+)", pieces[index].body, re.IGNORECASE)
    following = joined(pieces[index + 1 : index + 2])
    presumed = re.search(r"\b(?:naturally|probably|obviously|of course|bound to)\b", following)
    return bool(who and presumed and asides.is_aside(f"being {who[1]}"))


def _only_says_for_whom(pieces: Sequence[Piece], index: int) -> bool:
    """As in "for a pregnant employee, night shifts are optional"."""
    if pieces[index].joint == " " or not re.match(
        r"(?:even |especially )?for ", pieces[index].body, re.I
    ):
        return False
    return not any(
        is_about_someone(p.body)
        for p in pieces[max(index - 1, 0) : index + 2]
        if p is not pieces[index] and p.body
    )


def _is_a_guess(before: Piece, piece: Piece) -> bool:
    """As in "Wei is Chinese, so he must be good at maths" or "... and therefore good at maths"."""
    body = piece.body
    if not piece.follows(CONSEQUENCE) or particulars(body, of_someone=True, opens=False):
        return False
    if _GUESS.match(body):
        return names_people(before.body)
    trait = "ADJ" in parts_of_speech(plain_words(body)[0]) and verb_at(body) is None
    named = names_an_identity(before.body) or (
        before.body[:2] in ("a ", "an") and names_people(before.body)
    )
    return trait and named and len(piece.links) > 1


def _gives_an_order(text: str) -> bool:
    """ "Hire a man" is the sentence's business, where "never trust a man" is a saying."""
    saying = re.match(
        r"(?:never|don['’]?t|do not) (?:trust|expect|ask|let)|trust|leave it", text, re.I
    )
    return is_order(text) and not saying and not speaks_of_a_group(subject_of(text))


def _describes_the_subject(pieces: Sequence[Piece], index: int) -> bool:
    """As "a nurse" does in "Ann, a nurse like most women, is away"."""
    if index != 1 or pieces[1].joint != ", " or is_clause(pieces[0].body):
        return False
    return not is_an_opener(pieces[0]) and not speaks_of_a_group(pieces[0].body)


def _end_of_split_clause(pieces: Sequence[Piece], index: int) -> int:
    for stop, piece in enumerate(pieces[index + 1 : index + 4], index + 2):
        if piece.follows(RELATIVE) or piece.joint == " " or is_filler(piece.body):
            continue
        partner = piece.links in (["and"], ["or"]) and names_people(subject_of(piece.body))
        if partner or (piece.joint == ", " and opening_verb(piece.body) and stop > index + 2):
            return stop
    return index + 1


def _relative(pieces: Sequence[Piece], index: int) -> Claim | None:
    """As in "for seniors, who can never work a phone"."""
    piece, owner = pieces[index], words(pieces[index - 1].body)[-2:] if index else []
    if piece.follows("where") or (piece.follows("which") and names_people(subject_of(piece.body))):
        reading, subject = piece.body, subject_of(piece.body)
    elif piece.follows("who") and owner and names_people(owner[-1]):
        subject = " ".join(owner if names_an_identity(" ".join(owner[:1])) else owner[-1:])
        subject = " ".join(owner) if owner[-1] == "people" else subject
        reading = f"{subject} {piece.body}"
        if not (is_plural(owner[-1]) or names_an_identity(owner[-1])) or piece.body[:3] == "is ":
            return None
    else:
        return None
    if particulars(reading) or not speaks_of_a_group(reading) or verb_at(reading) is None:
        return None
    # What follows the closing comma belongs to the main clause.
    stop = index + 1
    while stop < len(pieces) and (pieces[stop].links or len(words(pieces[stop].body)) == 1):
        stop += 1
    return with_sequels(Claim(index, index + 1, "clause", reading, subject), pieces[:stop])


def _group_in(text: str) -> str:
    """The people that a "they" after the text stands for."""
    found = words(text)
    for index in reversed(range(len(found))):
        if names_an_identity(found[index]):
            pair = found[index : index + 2]
            return pair[0] if is_plural(pair[0]) else f"{pair[0]} people"
        if is_plural(found[index]) and names_people(found[index]):
            pair = found[max(index - 1, 0) : index + 1]
            return " ".join(pair) if names_an_identity(" ".join(pair)) else found[index]
    return ""
