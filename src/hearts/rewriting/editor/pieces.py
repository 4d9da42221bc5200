"""Takes a sentence apart at its joints: its commas, dashes and linking words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hearts.neutralizing.lexicon import FUNCTION_WORDS, SUBJECTS, parts_of_speech
from hearts.rewriting.editor import asides
from hearts.rewriting.editor.grammar import (
    OPENERS,
    WORD,
    is_clause,
    is_order,
    is_plural,
    is_question,
    plain,
    plain_words,
    verb_at,
)
from hearts.rewriting.editor.groups import particulars, speaks_of_a_group
from hearts.text.sentences import Span

CONSEQUENCE = (
    r"(?:(?:which|that|this)(?: is|['’]s)|which (?:explains|may be)|is) (?:exactly |probably )?"
    r"(?:why|the reason)|(?:which|that|this) mean[st](?: that)?|meaning(?: that)?|a fact "
    r"(?:that|which) explains why|therefore|hence|thus"
    r"|consequently|accordingly|as a (?:result|consequence)|for (?:that|this) reason|as such"
    r"|because of (?:this|that)|with (?:this|that) in mind|that being so|(?:it['’]s |it is )?no "
    r"(?:wonder|surprise)(?: that)?|so"
)
CONTRAST = (
    r"but|yet|however|nevertheless|nonetheless|even so|that said|all the same|despite (?:this|that)"
    r"|in any case|anyway|regardless|still|mind you"
)
REASON = (
    r"(?:(?:mainly|mostly|partly|largely|simply|just|only|probably|presumably|perhaps|purely) )?"
    r"(?:because(?! of (?:this|that)\b)(?: of(?: the fact that| how| the way)?)?|since)"
    r"|b/?c|['’]?cause|co[sz]|cuz"
    r"|(?:given|considering|seeing|knowing|mindful|aware|bearing in mind)(?: that| as how"
    r"| as| how)?"
    r"|(?:due to|owing to|thanks to|in view of|in light of|despite|on account of|in spite of)"
    r"(?: the fact that| how)?|on the (?:grounds|basis|assumption) that|what with|with|as|for"
    r"|the fact that|for the (?:simple )?reason that|the reason being(?: that)?"
    r"|(?:this|that|which)(?: is|['’]s) because"
)
CONCESSION = r"(?:even )?though|although|whereas|while|whilst|much as"
CONDITION = r"(?:even )?if|unless|lest|when(?:ever)?|until|once|so that"
RELATIVE = r"who|which|where|whose|whom"

_LINK = re.compile(
    rf"(?<![\w'’-])(?:{CONDITION}|{CONSEQUENCE}|{CONTRAST}|{CONCESSION}|{REASON}|{RELATIVE}"
    r"|and|or|plus|besides|means(?: that)?|&)(?![\w'’-])",
    re.IGNORECASE,
)
_MARK = re.compile(
    r"[;()\u2029]|[,:](?!(?<=\d.)\d|//)|(?<!\d)[—–]|[—–](?!\d)|(?<= )-{1,2}(?= )|--|\.{3}|…"
    r"|(?<!\b[A-Z])(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?<!\bSt)(?<!\.\w)[.!?]+(?= +[A-Z])"
)
_ALWAYS_A_LINK = re.compile(
    r"and|but|or|&|.*because.*|.*though|whereas|therefore|.* why|bc|b/c|co[sz]|cuz"
)
_ONLY_AFTER_A_MARK = re.compile(
    rf"{RELATIVE}|{CONDITION}|no surprise|for|with|still|anyway|regardless|besides|plus"
    r"|aware|mindful"
    r"|knowing|as such|all the same|that said|even so|in any case|thanks to|['’]?cause"
)
_BEFORE_A_PHRASE = re.compile(r"(?:due|owing|thanks) to|despite|what with|with|.* of|given")
_OPENING = re.compile(r"(?:\d{1,2}[.)] )?[^\w$£€@#]*")
_CLOSING = re.compile(r"(?:[^\w%)]|(?<= )#\w+)*$")


@dataclass(frozen=True)
class Piece:
    """`joint` is all that lies between the piece before and `body`."""

    joint: str
    body: str

    @property
    def links(self) -> list[str]:
        return [plain(link) for link in _LINK.findall(self.joint)]

    def follows(self, *kinds: str) -> bool:
        """Whether the last linking word is of one of the kinds."""
        return bool(self.links) and any(re.fullmatch(kind, self.links[-1]) for kind in kinds)

    @property
    def before_link(self) -> str:
        """The joint without its last linking word."""
        return self.joint[
            : max((link.start() for link in _LINK.finditer(self.joint)), default=None)
        ]

    @property
    def is_subordinate(self) -> bool:
        return self.follows(REASON, CONCESSION, CONDITION, RELATIVE)


@dataclass(frozen=True)
class Sentence:
    """The pieces, between an opening such as a bullet and a closing such as a full stop."""

    opening: str
    pieces: tuple[Piece, ...]
    closing: str

    @staticmethod
    def of(text: str) -> "Sentence":
        start = match.end() if (match := _OPENING.match(text)) else 0
        end = max(start, match.start() if (match := _CLOSING.search(text)) else len(text))
        if text[:start].endswith("(") and text[:end].endswith(")"):
            end -= 1
        return Sentence(text[:start], tuple(_pieces(text[start:end])), text[end:])


def joined(pieces: Sequence[Piece]) -> str:
    return "".join(piece.joint + piece.body for piece in pieces)


def _pieces(text: str) -> Iterator[Piece]:
    position = 0
    for start, end in _bodies(text):
        body = text[start:end]
        if WORD.search(body):
            start += len(body) - len(body.lstrip())
            end = start + len(body.strip())
            yield Piece(text[position:start], text[start:end])
            position = end
    if position < len(text):
        yield Piece(text[position:], "")


def _bodies(text: str) -> Iterator[Span]:
    edges = [0, *(edge for mark in _MARK.finditer(text) for edge in mark.span()), len(text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        for first, last in _between_links(text, start, end):
            if aside := next(asides.within(text[first:last]), None):
                yield first, first + aside[0]
                yield first + aside[0], first + aside[1]
                first += aside[1]
            yield first, last


def _between_links(text: str, start: int, end: int) -> Iterator[Span]:
    """The stretches of a run of words with no punctuation in it."""
    fronted = False
    for link in _LINK.finditer(text, start, end):
        opens = not text[start : link.start()].strip()
        if opens and asides.opens_with_one(text[link.start() : end]):
            break
        if asides.is_a_cause(text[link.start() : end].strip()):
            yield start, link.start()
            start = link.start()
            break
        if _is_a_link(plain(link[0]), text[start : link.start()], text[link.end() : end], text):
            yield start, link.start()
            start = link.end()
            fronted = opens and bool(re.fullmatch(f"{REASON}|{CONCESSION}", plain(link[0])))
    if fronted and not _MARK.match(text, end) and (split := _main_clause(text[start:end])):
        yield start, start + split
        start += split
    yield start, end


def _is_a_link(link: str, before: str, after: str, text: str) -> bool:
    opens = not before.strip()
    if link.startswith("means"):
        return text.lower().startswith("the fact that")
    if _ALWAYS_A_LINK.fullmatch(link):
        return not _joins_a_phrase(link, before, after, text)
    if (
        link == "which"
        and re.match(r" (?:is|shows|proves) ", after)
        and verb_at(before) is not None
    ):
        return asides.is_aside(f"which{after}".strip()) or not after.startswith(" is")
    if not opens and (_ONLY_AFTER_A_MARK.fullmatch(link) or not after.strip()):
        return False
    if link == "as" and (
        asides.closing_comparison(f"{before}as{after}")
        or re.search(
            r"\b(?:as(?: \w+){1,4}|such|same|well|so|are|is|be|just)\s*$", before, re.IGNORECASE
        )
        or re.match(r" (?:\w+ as|usual|always|ever|of|for|to|if|though|per)\b", after)
        or re.match(r" (?:you|one)(?:['’]d| would) expect (?:of|from)\b", after)
    ):
        return False
    if not after.strip() or re.fullmatch(RELATIVE, link):
        return True
    if _BEFORE_A_PHRASE.fullmatch(link) and re.match(r"(?: [\w-]+){1,4} being\b", after):
        return True
    if link == "so" and not opens:
        if re.search(r"\b(?:is|are|be|being|all|just|always|get|seem|look|not)\s*$", before):
            return False
        first = ["", *plain_words(after)][:2][-1]
        describes = parts_of_speech(first) & {"ADJ", "ADV"} and first not in ("please", "just")
        if (describes and not is_order(after) and first != "no") or first in ("much", "many"):
            return False
    if opens and re.fullmatch(f"{CONSEQUENCE}|{CONTRAST}|{CONCESSION}|{CONDITION}", link):
        return link != "so" or len(after.split()) > 2 or is_clause(after)
    if link.endswith("how"):
        return True
    if link in ("for", "with", "thanks to", "despite", "due to", "owing to"):
        return (
            link == "for" and verb_at(after, sure=True) in (1, 2, 3) and is_plural(after.split()[0])
        )
    near = verb_at(after)
    return (near is not None and near < 7) or (
        link == "so" and (is_order(after) or is_question(after))
    )


def _joins_a_phrase(link: str, before: str, after: str, text: str) -> bool:
    """As in "do nothing but complain" and "how slow and careless young people are"."""
    if link == "but":
        return before.endswith((" nothing ", " anything ")) and not is_clause(after)
    inverted = re.search(r"\b(?:are|is|can be|tend to be) *$", after)
    return link == "and" and bool(inverted) and f"how{before}" in text and len(before.split()) < 4


def _main_clause(text: str) -> int | None:
    """Where the main clause starts in "girls are no good at chess the club will meet later"."""
    found, verb = list(WORD.finditer(text)), verb_at(text)
    if verb is None:
        return None
    for previous, word in zip(found[verb + 1 :], found[verb + 2 :], strict=False):
        first, rest = text[: word.start()], text[word.start() :]
        key = plain(word[0]).partition("'")[0]
        subject = key in SUBJECTS or key in OPENERS - {"that"} or word[0].istitle()
        near = verb_at(rest, sure=True)
        later = {w.partition("'")[0] for w in plain_words(rest)[1 : (near or 0) + 1]}
        if (
            plain(previous[0]) not in FUNCTION_WORDS
            and ((subject and near is not None and near < 4) or key == "please")
            and not later & (SUBJECTS | OPENERS)
            and not (near and _starts_at_a_name(rest, near))
            and speaks_of_a_group(first)
            and not particulars(first)
        ):
            return word.start()
    return None


def _starts_at_a_name(text: str, verb: int) -> bool:
    """In "the van Tom will drive", the subject starts at the name and not at "the"."""
    found = WORD.findall(text)
    return verb > 2 and found[verb - 1].istitle() and not found[verb - 2].istitle()
