"""The set phrases that tie one person to a group."""

import re
from collections.abc import Iterator

from hearts.neutralizing.lexicon import PREPOSITIONS, SUBJECTS, parts_of_speech, word_set
from hearts.rewriting.editor.grammar import (
    HELPING_VERBS,
    OPENERS,
    WORD,
    is_past,
    opening_verb,
    plain,
    plain_words,
    verb_at,
    words,
)
from hearts.rewriting.editor.groups import (
    is_about_someone,
    names_an_identity,
    names_people,
    particulars,
)
from hearts.rewriting.editor.swaps import FAINT_PRAISE
from hearts.text.sentences import Span

_ANY = r"[\w'’-]+"
_WORDS = rf"{_ANY}(?: {_ANY}){{0,5}}"
_VERY = r"(?:(?:so|very|quite|pretty|rather|really|just|most|all too|hardly|not|no|a bit) )*"
_IT_IS = r"(?:(?:which|that|this|it|something)(?: is|['’]s| was| seems)? |is |as is |as was )?"
_MANY = (
    r"(?:(?:nearly |almost )?all|most|every|any|(?:so |too )?many|other|a lot of|lots of"
    r"|the rest of|(?:a|the|your) (?:typical|true|real|proper|average|usual)|typical)"
)
_NOTABLE = (
    r"(?:(?:un|a)?typical|(?:un)?usual|rare|(?:un)?surprising|surprise|(?:un)?common|normal|odd"
    r"|remarkable|impressive|predictable|(?:un)?characteristic|standard|unheard of|bad|good|amazing"
    r"|strange|refreshing|(?:an? )?(?:rarity|miracle|first|achievement)|to be expected|natural"
    r"|par for the course|(?:an? )?(?:rare|unusual|typical|common) \w+|surprisingly so"
    r"|oddly|rarely)"
)
_HABITUALLY = (
    r"(?:(?:so |all too )?(?:always|often|all|invariably|\w+ally|notoriously|typically) )*"
)
# "Stingy as Scots always are" compares, where "he pays as Scots are stingy" gives a reason.
_AS_THEY_ARE = re.compile(
    rf"(?<=\w )as (?:{_MANY} )?(?:{_ANY} ){{1,3}}?{_HABITUALLY}(?:are|is|can be|tend to be)(?= *$)"
)
_SHAPES = [
    # like most women; as men do
    rf"(?:(?:just|very|much|exactly|rather|quite) )*(?:un)?like {_MANY} {_WORDS}",
    rf"(?:just )?(?:un)?like (?:{_ANY} ){{1,3}}(?:do|does|are|would|will|everywhere)",
    rf"(?:as with|as befits|in common with|true to|in keeping with|ever the) {_WORDS}",
    rf"(?:just )?as (?:{_MANY} )?(?:{_ANY} ){{1,3}}{_HABITUALLY}"
    r"(?:do|does|are|is|will|would|can be|tend to(?: be| do)?|love to(?: do)?)",
    # as you'd expect of a German; which is rare in a woman
    rf"(?:{_IT_IS}(?:just |exactly |not |hardly )?what|(?:just )?as) "
    rf"(?:you|one)(?:['’]d| would| might)? expect (?:of|from|with|for) {_WORDS}",
    r"(?:which |(?:not )?something )?(?:I|you|we|one) (?:(?:would|did|do)(?:n['’]t| not)|never"
    rf"|rarely)(?: \w+ly| often)? (?:expect|see|get)(?: that| it| this)? (?:from|of|in) {_WORDS}",
    rf"(?:as |even )?{_IT_IS}{_VERY}{_NOTABLE}(?:ly)?(?: enough)? "
    rf"(?:for|of|in|from|among|with) {_WORDS}",
    # a typical millennial; in true Italian fashion
    rf"(?:as |being |such )?(?:an? |the )?(?:typical(?:ly)?|classic|stereotypical) {_WORDS}",
    rf"(?:as|being) (?:an?|the) (?:true|real|proper) {_WORDS}|such an? {_WORDS}",
    rf"(?:in|with|showing) (?:his |her |that |the )?(?:true|typical|classic|usual) {_WORDS}",
    rf"(?:{_ANY} ){{1,3}}that (?:he|she) is|in (?:that|the) (?:{_ANY} )?way {_WORDS} (?:have|do)",
    rf"(?:him |her )?being {_WORDS}",
    # for a woman; although she is blonde
    rf"(?:even |especially )?for (?:an?|someone|somebody) {_WORDS}",
    rf"(?:despite|in spite of|for all) (?:being|his|her) {_WORDS}",
    rf"(?:(?:al|even )?though|considering|given) (?:that )?s?he(?: is|['’]s| was) {_WORDS}",
]
_ASIDE = re.compile("|".join(_SHAPES), re.IGNORECASE)
_CAUSE = re.compile(
    r"(?:given|considering|despite|(?:due|owing|thanks) to|(?:because|in view|on account) of)"
    rf" ({_ANY}(?: {_ANY}){{1,7}})",
    re.IGNORECASE,
)
_NATURE = re.compile(
    r"\b(?:natural|innate|inherent|inborn|typical|usual|notorious|well-known|poor|weak|superior"
    r"|inferior|tendency|inability|laziness|temper(?:ament)?|blood|genes|ethic|nature|instincts?"
    r"|aggression|lack of (?:ambition|logic|drive|stamina|interest|empathy|discipline))\b"
)
# These bring real needs and rights, so "being Jewish" may be why someone has the day off.
_EXPLAINS = re.compile(
    r"muslim|jewish|hindu|sikh|christian|catholic|pregnan|disab|deaf|blind|wheelchair|autis|dyslex"
    r"|vegan|parent|mother|father",
    re.IGNORECASE,
)
_INLINE = re.compile(
    rf"(?<=\w )(?:(?:just )?(?:un)?like {_MANY}|(?:even |especially )?for (?:an?|someone|somebody)"
    r"|(?:despite|in spite of) being|(?:in|with) (?:true|typical)"
    r"|in that (?:\w+ )?way|as (?:only an?|(?:you|one)(?:['’]d| would) expect (?:of|from))) ",
    re.IGNORECASE,
)
_DEGREE = re.compile(
    r"\b(?:(?:surprising|remarkab|unusual|impressive|amazing|unexpected|exceptional|fair|real)ly"
    r"|pretty|quite|very|so|not bad|well)\b",
    re.IGNORECASE,
)
_MANNER = re.compile(r"\b(?:treat|behav|act|look|sound|seem|feel|felt|dress)\w*(?: \w+){0,2} $")
_SUITED = word_set(
    """suitable unsuitable ideal perfect right wrong available open ready accessible safe unsafe
    hard difficult easy enough heavy appropriate responsible necessary important possible useful"""
)


def is_a_cause(text: str) -> bool:
    """As in "owing to the natural aggression of men"."""
    if not (found := _CAUSE.fullmatch(text)) or particulars(text, of_someone=True):
        return False
    owned = re.search(r"\w['’]s? |\b(?:of|his|her) ", found[1])
    return (
        bool(owned and _NATURE.search(text)) and names_an_identity(text) and not _runs_on(text, 4)
    )


def is_aside(text: str) -> bool:
    """As in "like most women", "unusually for an engineer" or "being Italian"."""
    if is_a_cause(text):
        return True
    group = re.sub(f" {_HABITUALLY}(?=are$)", " ", text)
    if not (_ASIDE.fullmatch(text) and names_people(group)) or particulars(group, of_someone=True):
        return False
    found = plain_words(text)
    if "being" in found[:2] and not {"typical", "true", "despite", "such"} & set(found):
        return names_people(" ".join(found[1:4])) and not _EXPLAINS.search(text)
    # "With typical male reluctance to ask for help" is one long noun phrase.
    return not _runs_on(text, 7 if found[0] == "with" else 1)


def _runs_on(text: str, spare: int = 1) -> bool:
    """Whether a verb or a subject follows the group, as in "like most men he forgot"."""
    found = words(text)
    last = next((index for index, word in enumerate(found) if names_people(word)), len(found))
    # The "Z" of "Gen Z workers" is part of the name.
    while last + 1 < len(found) and (names_people(found[last + 1]) or found[last + 1] in "XYZ"):
        last += 1
    tail = [plain(word) for word in found[last + 1 :]]
    if not tail or re.search(r"\b(?:do|does|are|is|will|would|be|to|can|know|met|have)$", text):
        return False
    verbs = (
        tail[0] in HELPING_VERBS or is_past(tail[0]) or verb_at(" ".join(found[last:]), sure=True)
    )
    return (
        bool(verbs)
        or bool(SUBJECTS & set(tail))
        or (len(tail) > spare and tail[0] not in PREPOSITIONS | OPENERS)
    )


def opens_with_one(text: str) -> bool:
    return is_aside(text.strip()) or _fronted(text) is not None


def _fronted(text: str) -> Span | None:
    """An aside that runs into its clause, as in "like all accountants Martin is dull"."""
    found = list(WORD.finditer(text))[:8]
    for word in reversed(found[1:]):
        start, rest = found[0].start(), text[word.end() :]
        if names_people(word[0]) and is_aside(text[start : word.end()]):
            if re.match(r" (?:fashion|style)\b", rest):
                return None
            follows = verb_at(rest) is not None or (opening_verb(rest) and text[start].islower())
            return (start, word.end()) if follows else None
    return None


def closing_comparison(text: str) -> Span | None:
    """The last words of "stingy as Scots always are". After "as stingy", they cannot go alone."""
    found = _AS_THEY_ARE.search(text)
    if not found or re.search(r"\bas\b", text[: found.start()], re.IGNORECASE):
        return None
    return found.span() if is_aside(found[0]) else None


def within(text: str) -> Iterator[Span]:
    """Asides that no comma marks, as in "she drives well for a woman"."""
    if is_aside(text.strip()) or FAINT_PRAISE.fullmatch(text.strip()):
        return
    if fronted := _fronted(text):
        yield fronted
    if comparison := closing_comparison(text):
        yield comparison
    for match in _INLINE.finditer(text):
        before, length = text[: match.start()], _group_length(text[match.end() :])
        phrase = text[match.start() : match.end() + length]
        if not length or particulars(phrase, of_someone=True):
            continue
        if "for" in plain_words(match[0]):
            spare = _is_praise(before) and not text[match.end() + length :].startswith(" to ")
        else:
            spare = not _needs_a_manner(before)
        if spare:
            yield match.start(), match.end() + length


def _needs_a_manner(text: str) -> bool:
    """Nothing is left of "he drives like all Italians" without the comparison."""
    found = plain_words(text)
    return verb_at(f"{text} it") == len(found) - 1 or bool(_MANNER.search(text))


def _is_praise(text: str) -> bool:
    """Whether "for a woman" after it means "considering", as it does not after "we are looking"."""
    found = plain_words(text)
    if {"too", "enough"} & set(found) or _SUITED & set(found[-2:]) or not is_about_someone(text):
        return bool(_DEGREE.search(text)) and found[-1] in ("good", "well", "bad", "impressive")
    describes = [bool(parts_of_speech(word) & {"ADJ", "ADV"}) or "-" in word for word in found]
    return describes[-1] or (any(describes[-3:]) and bool(_DEGREE.search(text) or "a" in found))


def _group_length(text: str) -> int:
    """How much of the text names a group, as "Black man" and "of her generation" do."""
    length, named = 0, False
    for word in re.finditer(r"[\w'’-]+", text):
        if text[length : word.start()].strip() or word.start() > 50:
            break
        if named and not (names_people(word[0]) or _continues(text, word)):
            break
        if not named and word.start() > 25:
            return 0
        named, length = named or names_people(word[0]), word.end()
    return length if named else 0


def _continues(text: str, word: re.Match[str]) -> bool:
    rest = text[word.start() :]
    if word[0] in ("of", "his", "her", "their", "that", "the", "in"):
        return bool(
            re.match(r"(?:(?:of|in) )?(?:his|her|their|that) (?:age|gen|kind|\w+ties)", rest)
        )
    if word[0] in ("do", "does", "are", "can", "would", "have"):
        return not text[word.end() :].strip()
    return word[0] in ("fashion", "style") or word[0].endswith("ties")
