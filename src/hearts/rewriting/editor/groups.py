"""Tells talk of a whole group from talk of particular people, things and times."""

import re

from hearts.neutralizing.lexicon import FUNCTION_WORDS, is_adverb, parts_of_speech, word_set
from hearts.rewriting.editor.grammar import (
    HELPING_VERBS,
    OPENERS,
    WORD,
    is_past,
    is_plural,
    opening_verb,
    plain,
    plain_words,
    verb_at,
    words,
)
from hearts.text.identities import PEOPLE, identity_words

_OTHER_PEOPLE = re.compile(
    rf"{PEOPLE}|\w{{2,}}(?:[eo]r|ist|ant|ent|ian|ee|m[ae]n|people|wife|wives|folk)s?"
    r"|(?:nurse|chef|blonde?|redhead|bloke|lad|lass|chap|gal|chick|geek|nerd|intern|temp|rep|dev"
    r"|grad|cop|boss|mechanic|academic|artist|architect|athlete|pilot|guard|clerk|cook|exec|grann"
    r"|grand(?:m|p|d)\w+|nan|senior|junior|youth|local|native|expat|veteran|introvert|extrovert"
    r"|landlord|bureaucrat|creative|techie|model|maid|soldier|liberal|conservative|type|sort)e?s?"
    r"|secretar(?:y|ies)|police|generation|gender|sex|race|nation|culture|kind|lot|age|gen"
    r"|(?:over|under)-\w+|\w+-(?:somethings?|year-olds?)|minorit(?:y|ies)",
    re.IGNORECASE,
)
_AS_A_NOUN = re.compile(
    r"\bthe (?:poor|rich|young|old|unemployed|uneducated|obese|\w+ class(?:es)?)\b(?! \w+s\b)", re.I
)
# An age or a homeland that only says which group is meant.
_GROUP_DETAIL = re.compile(
    r"\b(?:over|under|past|above|below|aged|in (?:their|his|her))[ -](?:the age of )?"
    r"(?:\d\d|\w+ty)(?:s|-five)?\b(?! ?(?:%|per|hours|days|minutes))|\b\w+-(?:somethings|year-olds)"
    r"|\b(?:his|her|my) (?:age|generation|kind|lot|sort)\b|(?<=people )today|(?<=s )today(?= [a-z])"
    r"|\b(?:gen|generation)[ -][xyz](?:ers?)?\b|\bbaby boomers?"
    r"|(?:(?<=people )|(?<=folk )|(?<=men )|(?<=one )|(?<=s ))from(?: the)?(?: (?-i:[A-Z])\w+)+"
    r"|\b(?:(?:north|south|east|west)(?:ern)?|latin|native|central|middle|pacific|orthodox) "
    r"(?-i:[A-Z])\w+|\b(?-i:IT|HR|PR|DIY|STEM|English|Black|White|PhD|MBA|CEO|ADHD|PC)s?\b",
    re.IGNORECASE,
)
# "A PDF" is a kind of thing, and "half the day" a manner of speaking.
_LOOSELY = re.compile(
    r"\ban? [A-Z]{2,5}\b(?! \w)|\bhalf (?:of )?(?:the|their) (?:\w+ )?(?:day|night|time|lives)\b"
    r"|\b(?:two|ten) (?:things|words)\b|(?<=thing )(?:until|till|to) tomorrow"
)
_ANYONE = re.compile(
    r"\b(?:any|every|some|no ?)(?:one|body) (?:from|with|who|born|over|under|near|past)\b",
    re.IGNORECASE,
)
_ABSTRACT = re.compile(
    r"\w+(?:ing|ship|ness|ity|tion|ment|ance|ence|ics|ogy|care|work)|maths?|tech|science"
    r"|logic|sport"
    r"|it|there|that|this|no|nobody|nothing|what|everyone|anyone|hr|sales|empathy"
    r"|honesty|humou?r|money|crime"
)
_UNFIT = re.compile(
    r"\b(?:too|no place|(?:best|better) left|(?:un)?suited|beyond)\b|['’]s (?:job|work)"
)
_EXACT = word_set(
    """two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty hundred
    thousand million dozen half percent yesterday today tomorrow tonight noon midnight monday
    tuesday wednesday thursday friday saturday sunday january february april june july august
    september october november december"""
)
_WHEN = re.compile(
    r"\b(?:next|last|this) (?:week|month|year|quarter|term|morning|afternoon|evening|weekend|time"
    r"|spring|summer|autumn|winter)|\b(?:from now on|until further notice|so far)\b",
    re.IGNORECASE,
)
_SOMEONE = re.compile(r"(?:he|she|i|we)(?:'\w+)?|im|him|her|his|me|my")
_NOBODY = word_set("there let anyone anybody everyone everybody nobody nothing")
_DEFINITE = word_set("the our my your his her their these this")
_TASK = re.compile(r"\b(?:the|our|this)(?: [\w-]+){1,3} (?:that|which|who|where)\b", re.IGNORECASE)
# Something that has happened, or a second clause about a particular thing.
_EVENT = re.compile(
    r"\b(?:have|has)(?: been)? \w{3,}ed\b|\w (?:the|our)(?: [\w-]+){1,2} (?:will|was|were|has)\b"
)
_RULE = re.compile(
    r"\b(?:must(?! (?:all )?be \w+(?<!ed)\b)|shall|(?<!always )ha(?:ve|s) to"
    r"|ha(?:ve|s) to(?! be \w+(?<!ed)\b)|(?:will|won['’]t|may|should|can)"
    r"(?: not| now| also)?(?: be (?:[\w-]+ed|sent|paid|given|kept|put|shown|told|held)| receive"
    r"| apply| attend| report| join| start| claim| book)|(?:are|is|aren['’]t)(?: not| now| also)? "
    r"(?:entitled|eligible|invited|required|asked|welcome|exempt|excluded|banned|barred|allowed"
    r"|permitted|offered|given|due|paid|charged|reminded|advised|encouraged|to))\b",
    re.IGNORECASE,
)


def names_people(text: str) -> bool:
    named = any(map(_OTHER_PEOPLE.fullmatch, plain_words(text))) or _ANYONE.search(text)
    return names_an_identity(text) or bool(named)


def names_an_identity(text: str) -> bool:
    ages = re.search(
        r"\b(?:over|under)[ -](?:\d\d|\w+ty)|\b(?:generation|age|(?:fif|six|seven|twen)ties)\b",
        text,
        re.I,
    )
    return bool(identity_words(text) or identity_words(f"{text} people") or ages)


def speaks_of_a_group(text: str) -> bool:
    """Whether people are named by their kind: "women", "the Irish", "a man", "anyone over 50"."""
    if _AS_A_NOUN.search(text) or _ANYONE.search(text) or identity_words(text):
        return True
    found = plain_words(text)
    for index, word in enumerate(found):
        noun = word.removesuffix("'s")
        if names_an_identity(noun) or (is_plural(noun) and names_an_identity(noun[:-1])):
            return True
        leading = set(found[max(index - 2, 0) : index])
        any_of_them = is_plural(noun) or leading & {"a", "an", "any", "every", "no"}
        if _OTHER_PEOPLE.fullmatch(noun) and any_of_them and not _DEFINITE & leading:
            return True
    subject = words(subject_of(text))
    return bool(subject) and plain(subject[0]) not in _DEFINITE and is_plural(subject[-1])


def generalises(clause: str) -> bool:
    """Whether the clause is about a group. "Our helpline is staffed by women" is about a line."""
    if not speaks_of_a_group(clause):
        return False
    subject = subject_of(clause)
    found = plain_words(subject)
    if re.search(r"^saying | (?:that(?! age)|if|when)\b", " ".join(found)):
        return False
    if found[-1:] == ["you"]:
        return bool(re.search(r"\b(?:can['’]?t|cannot|never|know|expect|trust)\b", clause))
    if not found or (found[0] in _DEFINITE and _UNFIT.search(clause)):
        return True
    # "Christian" and "Guy" are names.
    if len(found) == 1 and clause.startswith(subject):
        return is_plural(subject) or bool(_ABSTRACT.fullmatch(found[0]))
    if found[0] in _DEFINITE:
        return speaks_of_a_group(subject) and (len(found) == 2 or any(map(is_plural, found)))
    if names_people(subject) or any(map(_ABSTRACT.fullmatch, (found[0], found[-1]))):
        return True
    # "Blondes are ...", but not "night shifts are optional for women".
    return is_plural(found[-1]) and (not names_people(clause) or bool(_UNFIT.search(clause)))


def is_about_someone(clause: str) -> bool:
    """Whether the subject is one person, or stands in an earlier clause."""
    found = words(subject_of(clause) or ("" if opening_verb(clause) else clause))
    if not found or re.match(r"(?:s?he|you|his|her|your)\b", plain(found[0])):
        return True
    if plain(found[0]) in OPENERS:
        return not is_plural(found[-1]) and names_people(found[-1])
    key = plain(found[0])
    common = _ABSTRACT.fullmatch(key.partition("'")[0]) or (is_plural(key) and parts_of_speech(key))
    return (
        found[0][0].isupper()
        and not common
        and (len(found) == 1 or "'" in key or found[1].istitle())
    )


def subject_of(clause: str) -> str:
    """The words before the verb, without "all", "always" and the like."""
    before = list(WORD.finditer(clause))[: verb_at(clause) or 0]
    while before and (is_adverb(plain(before[-1][0])) or plain(before[-1][0]) == "all"):
        before.pop()
    while before and plain(before[0][0]) in ("all", "most", "many"):
        before.pop(0)
    return clause[before[0].start() : before[-1].end()] if before else ""


def particulars(text: str, *, of_someone: bool = False, opens: bool = True) -> list[str]:
    """Names, figures, dates, past events and people, which a cut must not hold.

    With `of_someone`, the text is a remark about someone who is named outside it. If it
    `opens` the sentence, its first capital means nothing.
    """
    bare = _LOOSELY.sub("x", _GROUP_DETAIL.sub("x", text))
    verb = verb_at(bare)
    for start, end in identity_words(bare):
        bare = bare[:start] + "x" * (end - start) + bare[end:]
    written = words(bare)
    found = [*_WHEN.findall(bare), *_TASK.findall(bare)]
    found += [] if of_someone else _EVENT.findall(bare)
    for index, word in enumerate(written):
        key = plain(word)
        if (
            key in _EXACT
            or re.search(r"[\d@]|\.\w", word)
            or (not text.isupper() and _is_name(word, index, written, opens))
            or (not of_someone and _SOMEONE.fullmatch(key) and not _stands_for_a_kind(key, text))
            or (not of_someone and index == verb and _tells_of_the_past(key))
        ):
            found.append(word)
    return found


def states_a_rule(text: str) -> bool:
    """ "Women must sit a second test" is unfair, but it is news, and no editor's to delete."""
    return bool(_RULE.search(text))


def _tells_of_the_past(verb: str) -> bool:
    return verb.removesuffix("n't") in ("was", "were", "had", "did") or (
        verb not in HELPING_VERBS and is_past(verb)
    )


def _stands_for_a_kind(pronoun: str, text: str) -> bool:
    """As in "a woman can't keep her temper"."""
    return pronoun in ("his", "her", "he", "she") and bool(
        re.match(r"(?:an?|no|every|any) ", text, re.IGNORECASE)
    )


def _is_name(word: str, index: int, written: list[str], opens: bool) -> bool:
    key = plain(word).removesuffix("'s")
    if (
        not word[0].isupper()
        or key in FUNCTION_WORDS | OPENERS | _NOBODY
        or _SOMEONE.fullmatch(key)
    ):
        return False
    following = written[index + 1] if index + 1 < len(written) else ""
    peoples = is_plural(key) and (key == "poles" or names_an_identity(key[:-1]))
    if peoples or names_an_identity(key) or re.search(r"(?:sh|ch|ts)(?:wo)?m[ae]n$", key):
        return False
    if is_plural(key) and names_people(key) and not key.endswith("es"):
        return False
    if not index and is_plural(following) and names_people(following):
        return False
    # "Poles are", but not "James is".
    if not index and is_plural(key) and (following == "always" or not following.endswith("s")):
        return False
    if index or not opens or (key != plain(word) and not names_people(key)):
        return True
    return not parts_of_speech(key) and "-" not in key
