"""Takes in the description that a comparison backs up: "Josh, lazy like most of his age, left"."""

import re
from collections.abc import Sequence

from hearts.neutralizing.lexicon import PREPOSITIONS, parts_of_speech
from hearts.rewriting.editor.fillers import is_filler
from hearts.rewriting.editor.grammar import OPENERS, is_clause, plain_words, verb_at, words
from hearts.rewriting.editor.groups import names_an_identity, names_people, particulars
from hearts.rewriting.editor.pieces import Piece

DEGREE = r"(?:not|very|so|too|a bit|a little|quite|rather|just|no|\w+ly)"
# Where someone is, or how things stand today, is a fact.
STATE = re.compile(
    r"(?:off|on|in|out|away|back|here|due|ill|sick|late|busy|absent|free|(?:un)?available|pregnant"
    r"|new|ready|responsible|part-time|married|fluent|qualified|based|paid)"
)
_LEAD = re.compile(rf"(?:(?:is|are) )?(?:(?:as|{DEGREE}) )*")
# Any other noun may be someone's job, as in "Ann, a nurse like most women here".
_LABEL = re.compile(
    r"\b(?:nerd|geek|genius|whizz?|wizard|bull(?:y|ie)|liar|crook|cheat|thie(?:f|ve)|shark|drunk"
    r"|drinker|gossip|chatterbox|snob|bore|miser|slacker|scrounger|dinosaur|diva|show-off|hothead"
    r"|workaholic|perfectionist|flirt|nag|technophobe|snowflake|thug|fanatic|ditz|airhead|robot"
    r"|loudmouth|dreamer|hypocrite|egomaniac|cheapskate|skinflint|layabout|slob|prude)(?:e?s)?\b"
    r"|\bwith(?:out any| no) (?:\w+ )?(?:skills|sense|imagination|morals|manners|ambition|humou?r)"
)
_LIKENS = re.compile(
    r"(?:just |very |much )*like |as .* (?:are|is|be)$|as \S+ (?:\w+ )?expect ", re.IGNORECASE
)


def start_of_epithets(pieces: Sequence[Piece], index: int, taken: int) -> int:
    """The first piece of the description before the comparison at `index`, or else `index`."""
    joint = pieces[index].joint
    if joint != " " and not (joint == ", " and _LIKENS.match(pieces[index].body)):
        return index
    # In "Fiona, who is logical for a woman", the praise is a fact.
    if index and pieces[index - 1].follows("who") and pieces[index].body.startswith("for "):
        return index
    start = index
    for first in reversed(range(taken, index)):
        piece = pieces[first]
        if particulars(piece.body, of_someone=True, opens=not first) or _has_a_subject(piece.body):
            break
        if is_filler(piece.body):
            continue
        if piece.links in (["and"], ["or"]):
            # In "Carl, the site manager and a bully like all builders", the job stays.
            is_last = first == index - 1 and first > 1 and not is_clause(pieces[first - 1].body)
            start = first if is_last and judges(piece.body) else start
            continue
        if piece.links not in ([], ["who"]) or not judges(piece.body):
            break
        if _stands_apart(pieces, first, index):
            start = first
        if piece.joint != ", ":
            break
    return start


def _has_a_subject(text: str) -> bool:
    return verb_at(text, sure=True) is not None and not _LABEL.search(text)


def judges(text: str) -> bool:
    """Whether it opens with a trait, where a job or a state would be a fact."""
    found = plain_words(_LEAD.sub("", text.lower(), count=1))
    if not found or _LABEL.search(text):
        return bool(found)
    if found[0] in OPENERS or STATE.fullmatch(found[0]) or names_an_identity(text):
        return False
    parts = parts_of_speech(found[0])
    is_adjective = "ADJ" in parts or (not parts and ("-" in found[0] or text.islower()))
    if len(found) == 1:
        return is_adjective or found[0].endswith("ed")
    is_adjective = is_adjective or (found[0].endswith("ed") and found[1] in ("to", "with"))
    return is_adjective and found[1] in PREPOSITIONS | {"to"} and not names_people(text)


def _stands_apart(pieces: Sequence[Piece], first: int, index: int) -> bool:
    """Whether it is an insertion, and neither the subject nor more of "he is loud, lazy ..."."""
    if not first:
        return any(not p.links and verb_at(p.body) for p in pieces[index + 1 : index + 2])
    before = pieces[first - 1].body
    listed = pieces[first].joint == ", " and not words(before)[-1].istitle()
    return not (listed and re.search(r"\b(?:is|are|was|were|be|seems?)\b|['’]s ", before))
