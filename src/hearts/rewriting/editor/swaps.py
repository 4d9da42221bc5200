"""Small replacements, for a stereotype that is a turn of phrase and not a clause."""

import re
from collections.abc import Iterator

from hearts.rewriting.editor.grammar import is_plural, words
from hearts.rewriting.editor.groups import names_an_identity, names_people
from hearts.text.identities import identity_words

_KIND = r"(?P<kind>(?:an?|your|my|the) (?:[\w-]+ ){0,2}?[\w-]+|(?:[\w-]+ )?[\w-]+)"
_EVEN = [
    re.compile(rf"(?<=enough for )(?:even )?{_KIND}(?= to\b)", re.IGNORECASE),
    re.compile(rf"\beven {_KIND}(?= (?:can|could|will|would|should)\b)", re.IGNORECASE),
]
# The praise is a fact, so it stays: "Liam, surprisingly organised for a man, has left".
FAINT_PRAISE = re.compile(
    r"(?:(?:\w+ly|quite|pretty|very|rather|still|so) )+(?P<praise>[\w-]+(?: and [\w-]+)?)"
    r" for (?P<kind>(?:an?|someone)(?: [\w'’-]+){1,4})"
)
_INSERTED_PRAISE = re.compile(rf"(?:(?<=[,–—] )|(?<=\()){FAINT_PRAISE.pattern}(?=,|\)| [–—])")
_SLUR_ON = re.compile(
    r"\b(?:(?:lazy|stingy|greedy|hysterical|ditzy|bossy|dumb|stupid|clueless"
    r"|entitled|senile"
    r"|doddery|flaky|sneaky|shifty|hot-headed|hot-blooded|fiery|feisty|nagging|hormonal|emotional"
    r"|humourless|humorless|drunken|arrogant|backward|work-shy|tight-fisted|scatterbrained),? )+",
    re.IGNORECASE,
)


def swapped(text: str) -> Iterator[tuple[str, str]]:
    """Each new text, with the words that it lost."""
    for pattern in _EVEN:
        if (found := pattern.search(text)) and names_people(found["kind"]):
            for word in ("anyone", "a beginner"):
                yield _put(text, found, word), found[0]
    if (found := _INSERTED_PRAISE.search(text)) and names_an_identity(found["kind"]):
        before = words(text[: found.start()])
        if before and before[-1].istitle() and not is_plural(before[-1]):
            yield _put(text, found, f"who is {found['praise']}"), found["kind"]
    groups = {start for start, _ in identity_words(text)}
    for found in _SLUR_ON.finditer(text):
        if found.end() in groups:
            yield _put(text, found, ""), found[0].strip()


def _put(text: str, old: re.Match[str], new: str) -> str:
    before, after = text[: old.start()], new + text[old.end() :]
    if old[0][0].isupper():
        after = after[0].upper() + after[1:]
    vowel = after[0].lower() in "aeiou" and not after.startswith(("Eu", "Uk"))
    return re.sub(r"\b([Aa])n? $", r"\1n " if vowel else r"\1 ", before) + after
