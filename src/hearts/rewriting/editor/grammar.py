"""Just enough English to tell a clause from a scrap of one."""

import re
from itertools import pairwise

from hearts.neutralizing.lexicon import (
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    OBJECTS,
    PREPOSITIONS,
    SUBJECTS,
    is_adverb,
    is_plural_noun,
    parts_of_speech,
    word_set,
)
from hearts.neutralizing.lexicon import verb_forms as listed_forms

WORD = re.compile(r"[$£€@#]?\w+(?:(?:['’&/-]|(?<=\d)[.,:](?=\d)|\.(?=[a-z]))\w+)*%?")

HELPING_VERBS = AUXILIARIES | word_set(
    "cant dont wont isnt arent didnt doesnt mustn't needn't shan't ain't ought gotta"
)
OPENERS = DETERMINERS | word_set("each every all both another either neither several many most")
_PRONOUNS = SUBJECTS | word_set(
    "this that there these those everyone everybody nobody someone anyone everything nothing one u"
)
_WITH_VERB = re.compile(
    r"\w+'(?:ll|re|ve|d|m)|(?:it|he|she|that|there|here|what|who|let|\w+(?:one|body|thing))'s"
    r"|im|ive|youre|theyre|lets|thats"
)
_PLURALS = word_set("people staff police folk children personnel youth")
_A_PEOPLE = re.compile(r"\w+(?:ish|ese)|french|dutch|welsh|swiss|elderly|poor|rich|young|disabled")
_ASKING = word_set("please pls plz kindly let's lets do don't dont be feel thank make")


def words(text: str) -> list[str]:
    return WORD.findall(text)


def plain(word: str) -> str:
    return word.lower().replace("’", "'")


def plain_words(text: str) -> list[str]:
    return [plain(word) for word in words(text)]


def is_plural(word: str) -> bool:
    last = plain(word).rpartition("-")[2]
    if last in _PLURALS or (last.endswith("men") and last not in ("omen", "specimen")):
        return True
    return last not in FUNCTION_WORDS and not last.endswith(("'s", "ss")) and is_plural_noun(last)


def verb_forms(word: str) -> frozenset[str]:
    """The dictionary's, which lacks "fitted", "double-checked" and "onboarded"."""
    if word.endswith("ed") and not word.endswith("eed"):
        known = parts_of_speech(word)
        if "VERB" in known or not (known or "-" in word):
            return listed_forms(word) | {"VBD", "VBN"}
    return listed_forms(word) or listed_forms(re.sub(r"^(?:re|co|double)-", "", word))


def is_past(word: str) -> bool:
    forms = verb_forms(plain(word))
    return "VBD" in forms and not forms & {"VB", "VBP"}


def verb_at(text: str, *, sure: bool = False) -> int | None:
    """Which word is the first verb that has a subject. With `sure`, it must not pass for a noun."""
    written, found = words(text), plain_words(text)
    for index, word in enumerate(found):
        if _WITH_VERB.fullmatch(word):
            return index
        following = found[index + 1] if index + 1 < len(found) else ""
        if word.endswith("'s") and (following in OPENERS or is_adverb(following)):
            return index
        before = index - 1
        while before > 0 and (is_adverb(found[before]) or found[before] in ("all", "both")):
            if "NOUN" in parts_of_speech(found[before]) and found[before - 1] in OPENERS:
                break
            before -= 1
        if before < 0 or not _ends_a_subject(written[before], before):
            continue
        if word in HELPING_VERBS and written[index] not in ("May", "Will"):
            return index
        if word in FUNCTION_WORDS - {"like"} or word in _PLURALS or written[index].istitle():
            continue
        particular = found[0] in OPENERS | _PRONOUNS or not parts_of_speech(found[before])
        name = written[before].istitle() and "ADJ" not in parts_of_speech(found[before])
        if (
            name
            and not is_plural(found[before])
            and "VBD" in verb_forms(word)
            and following != "by"
        ):
            return index
        # "Fathers never help" and "Romanians steal" end in a verb, though it could be a noun.
        people = found[before].endswith(("men", "people")) or written[before].istitle()
        if (
            is_plural(found[before])
            and (people or before < index - 1)
            and "VB" in verb_forms(word)
            and not following
        ):
            return index
        # In "people with asthma tire", the verb agrees with "people".
        head = found[0] if before == 2 and found[:2] == ["people", "with"] else found[before]
        if _agrees(word, head, following, particular, sure):
            return index
    return None


def _ends_a_subject(word: str, index: int) -> bool:
    key = plain(word)
    if key in _PRONOUNS or (index and word.istitle()):
        return True
    parts = parts_of_speech(key)
    if key in FUNCTION_WORDS or key.endswith("'s") or key in ("not", "so", "very", "please"):
        return False
    return not parts or bool(parts & {"NOUN", "ADJ"}) or key.endswith("ing") or word.istitle()


def _agrees(verb: str, subject: str, following: str, particular: bool, sure: bool) -> bool:
    forms, could_be_noun = verb_forms(verb), "NOUN" in parts_of_speech(verb)
    pronoun = subject in _PRONOUNS
    if "VBD" in forms and (pronoun or not forms & {"VB", "VBP"}):
        return (
            pronoun or "VBN" not in forms or (bool(following) and following != "by") or particular
        )
    plural = subject in ("i", "you", "we", "they", "u", "these", "those") or is_plural(subject)
    plural = plural or (particular and bool(_A_PEOPLE.fullmatch(subject)))
    if "VBD" in forms and following in OPENERS:
        return True
    if not could_be_noun and "VBZ" in forms:
        return True
    if not forms & ({"VB", "VBP"} if plural else {"VBZ"}):
        return False
    if not could_be_noun or subject in SUBJECTS:
        return True
    if following in HELPING_VERBS | {"", "of"} or (
        "ADJ" in parts_of_speech(subject) and not particular
    ):
        return False
    return (
        not sure
        or particular
        or (plural and following in PREPOSITIONS)
        or following in OPENERS | OBJECTS | {"next", "to"}
    )


def may_hold_a_verb(text: str) -> bool:
    """A looser test than `verb_at`, for words that are about to be deleted."""
    found = plain_words(text)
    return any(
        before not in FUNCTION_WORDS
        and word not in FUNCTION_WORDS
        and verb_forms(word) - {"VBG", "VBN"}
        for before, word in pairwise(found[:-1])
    )


def is_order(text: str) -> bool:
    """Whether it opens as an imperative does."""
    found = plain_words(text)
    while len(found) > 1 and is_adverb(found[0]) and found[0] not in _ASKING:
        found.pop(0)
    if not found or found[0] in _ASKING:
        return len(found) > 1
    if "VB" not in verb_forms(found[0]) or found[0] in FUNCTION_WORDS - {"have"}:
        return False
    if len(found) > 1 and found[1] in OPENERS | OBJECTS:
        return True
    parts = parts_of_speech(found[0])
    if "ADJ" in parts or ("NOUN" in parts and len(found) == 2 and is_plural(found[1])):
        return False
    return len(found) > 1 and verb_at(text) not in (1, 2) and found[1] != "of"


def is_question(text: str) -> bool:
    first, second, *_ = [*words(text), "", ""]
    if plain(first) in ("why", "what", "how", "who", "when", "where"):
        return plain(second) in HELPING_VERBS | {"not", "about"}
    subject = plain(second) in _PRONOUNS | OPENERS or second.istitle()
    return plain(first) in HELPING_VERBS and subject


def is_clause(text: str, *, sure: bool = False) -> bool:
    """Whether it could stand as a sentence."""
    if is_question(text) or is_order(text):
        return True
    if (opening := opening_verb(text)) and opening in HELPING_VERBS:
        return False
    found, verb = plain_words(text), verb_at(text, sure=sure)
    return verb is not None and not {"who", "which", "whose"} & set(found[: verb + 1][:1])


def opening_verb(text: str) -> str | None:
    """The verb that a predicate opens with, as in "and never shows up"."""
    found = plain_words(text)
    while len(found) > 1 and is_adverb(found[0]):
        found.pop(0)
    if not found or words(text)[-len(found)].istitle():
        return None
    if found[0] in FUNCTION_WORDS and found[0] not in HELPING_VERBS | {"like"}:
        return None
    if found[0] in HELPING_VERBS:
        return found[0]
    finite = verb_forms(found[0]) & {"VB", "VBP", "VBZ", "VBD"}
    has_subject = verb_at(" ".join(found), sure=True) in (1, 2) and found[1] not in OPENERS
    return found[0] if finite and not has_subject else None


def ends_open(text: str) -> bool:
    """Whether the last word calls for more, as "that" and "is" do."""
    *_, before, last = ["", "", *plain_words(text)]
    if before in OPENERS - {"that", "this"} or (before and words(text)[-1][0].isupper()):
        return False
    return (
        last in HELPING_VERBS
        or last in PREPOSITIONS - {"up", "off", "out", "on", "in", "over", "down", "through"}
        or last in word_set("a an the and but or that who which not so if my our your their")
        or bool(_WITH_VERB.fullmatch(last))
    )
