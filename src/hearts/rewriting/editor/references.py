"""Keeps the words after a cut from pointing at something that has gone."""

import re
from collections.abc import Sequence
from dataclasses import replace

from hearts.neutralizing.lexicon import FUNCTION_WORDS, is_adverb, parts_of_speech
from hearts.rewriting.editor.extent import Claim
from hearts.rewriting.editor.grammar import (
    HELPING_VERBS,
    is_clause,
    is_order,
    is_plural,
    opening_verb,
    plain_words,
    words,
)
from hearts.rewriting.editor.groups import names_an_identity, particulars, speaks_of_a_group
from hearts.rewriting.editor.pieces import Piece, joined

_THEY = re.compile(r"\b(?:they(?:['’](?:ll|re|ve|d))?|them|their)\b", re.IGNORECASE)
_SPELLED_OUT = {"ll": " will", "re": " are", "ve": " have", "d": " would"}
_IT = re.compile(r"(?<=\w )it\b(?!['’]| (?:is|was|will|would|seems|makes|took|takes)\b)")
_POINTS_BACK = re.compile(
    r"\b(?:(?:an|no|the) exception|(?:is|was|are|['’]s) (?:no )?different|one of (?:them|those)"
    r"|(?<=of )them|the (?:same|opposite|rest|others)$"
    r"|(?:prove[sd]?|shows?|showed|confirm(?:s|ed)?) (?:it|this|that|the point|otherwise)$|one$"
    r"|(?:too|either|as well|likewise)$|^(?:so|neither|nor) (?:is|are|do|does|did|can|was)"
    r"|such (?:people|a person)|(?:those|these) (?:people|girls|guys|(?:wo)?men|types))\b",
    re.IGNORECASE,
)
_SUMS_UP = re.compile(
    r"th(?:at|is)(?:['’]s| do| are| have)|(?:this|that|it) (?:is|was|has|makes|made|causes"
    r"|caused|shows|explains|includes|goes)"
    r"(?! (?:\w+ )?\w+ (?:to|that|if)\b)",
    re.IGNORECASE,
)
_AS_A_RESULT = re.compile(r" (?:as a result|as a consequence|for (?:that|this) reason)$")
_SEVERAL = re.compile(
    r"\w and [A-Z]|one\b|\b(?:team|client|customer|supplier|company|firm|agency|office|department"
    r"|board|committee|council|bank|family|couple|crew|delegation)\b"
)
_HE = re.compile(r"\b(?:s?he|him|his|her)\b", re.IGNORECASE)


def standing_alone(
    left: Sequence[Piece], cut: Sequence[Piece], right: list[Piece], claim: Claim
) -> list[Piece] | None:
    """`right`, with a noun for each pronoun that needs one. None if it leans on the cut."""
    if claim.kind == "remark":
        return _with_person(left, right, claim.subject)
    if claim.kind != "clause" or not right or not right[0].body:
        return right
    if not cut[0].is_subordinate and not left:
        right = [_with_subject(right[0], claim), *right[1:]]
    if any(_leans_back(piece.body) for piece in right[:2]) or (
        _SUMS_UP.match(right[0].body) and not (left and _has_thing(joined(left)))
    ):
        return None
    if "so" in right[0].links and re.fullmatch(
        r"(?:is|are|was|does|did|can)(?: \w+){1,2}", right[0].body
    ):
        return None
    seen = joined(left)
    for index, piece in enumerate(right):
        body = _with_nouns(_AS_A_RESULT.sub("", piece.body), seen, joined(cut), claim.subject)
        if body is None:
            return None
        right[index] = replace(piece, body=body)
        seen += f" {body} "
    return right


def _with_nouns(text: str, seen: str, cut: str, subject: str) -> str | None:
    they, it = _THEY.search(text), _IT.search(text)
    if they and not _has_plural(seen + text[: they.start()]):
        # After "we signed the reseller", "their" may be the reseller's.
        return None if _has_thing(seen) else _named(text, they, subject, cut)
    if it and not _has_thing(seen + text[: it.start()]):
        thing = _last_thing(cut) or _last_thing(subject.lower())
        return text[: it.start()] + thing + text[it.end() :] if thing else None
    return text


def _with_person(left: Sequence[Piece], right: list[Piece], person: str) -> list[Piece] | None:
    """Whoever the remark named must still be named."""
    unnamed = person.lower() in ("", "he", "she")
    if (unnamed and (left or not right)) or person in joined(left):
        return right
    if not right:
        return None
    first = right[0]
    if opening_verb(first.body) and first.links in (["and"], ["but"], ["yet"]):
        return [replace(first, body=f"{person} {first.body}"), *right[1:]]
    if unnamed or not (he := _HE.search(first.body)):
        return right if unnamed else None
    following = [*plain_words(first.body[he.end() :]), "to"][0]
    owns = he[0].lower() == "his" or (he[0].lower() == "her" and following not in FUNCTION_WORDS)
    name = person + "'s" * owns
    if he.start() and (
        he[0] not in ("him", "her") or owns or particulars(first.body[: he.start()], opens=False)
    ):
        return None
    return [replace(first, body=_HE.sub(name, first.body, count=1)), *right[1:]]


def _with_subject(piece: Piece, claim: Claim) -> Piece:
    """ "Students are lazy but get free parking" keeps "Students get free parking"."""
    verb = opening_verb(piece.body)
    if verb and claim.subject and piece.links in (["and"], ["but"], ["yet"]):
        orders = is_order(piece.body) and re.match(r"please|let", piece.body)
        if not orders and (is_order(piece.body) or not is_clause(piece.body)):
            return replace(piece, body=f"{claim.subject} {piece.body}")
    return piece


def _leans_back(text: str) -> bool:
    """As "but Sara can" and "Tom is no exception" do."""
    # Capitals stay, since "May" and "Will" are no verbs.
    found = [word.replace("’", "'") for word in words(text) if not is_adverb(word) or word == "not"]
    elided = bool(found) and (found[-1] in HELPING_VERBS | {"to", "be", "not"} or found[0] == "not")
    return elided or bool(_POINTS_BACK.search(text))


def _has_plural(text: str) -> bool:
    return any(map(is_plural, words(text))) or bool(_SEVERAL.search(text))


def _has_thing(text: str) -> bool:
    return bool(
        re.search(r"\b(?:the|an?|this|our|your|my|his|her|\w+['’]s) \w", text, re.IGNORECASE)
    )


def _named(text: str, they: re.Match[str], subject: str, cut: str) -> str | None:
    """The group in place of the pronoun, unless that could as well mean other things."""
    if not subject or not speaks_of_a_group(subject) or len(words(subject)) > 4:
        return None
    if re.search(r"\b(?:the|our|these) (?:\w+ )?\w+s\b", cut.removeprefix(subject)):
        return None
    if re.search(r"\b(?:them|it)\b", text[they.end() :]):
        return None
    first = words(subject)[0]
    proper = names_an_identity(first) and not parts_of_speech(first.lower())
    name = subject if proper or not first.istitle() else subject[0].lower() + subject[1:]
    pronoun, _, verb = they[0].lower().replace("’", "'").partition("'")
    if pronoun == "their":
        name += "'" if name.endswith("s") else "'s"
    return text[: they.start()] + name + _SPELLED_OUT.get(verb, "") + text[they.end() :]


def _last_thing(text: str) -> str:
    """ "the forklift", from "women can't handle the forklift"."""
    found = re.search(r"\b(?:the|our|this)((?: [\w-]+){1,3})$", text)
    if not found or FUNCTION_WORDS & set(plain_words(found[1])) or is_plural(words(text)[-1]):
        return ""
    return found[0]
