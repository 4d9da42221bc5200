"""Parts a flagged sentence into what must go and what must stay."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hearts.detection import Detector
from hearts.explanation import MaskedText, find_words, shapley_values
from hearts.rewriting import anchors
from hearts.rewriting.claims import Claim, clause_end, clauses, cut, find_claims, names_a_group
from hearts.rewriting.diff import word_diff
from hearts.rewriting.results import Rewrite
from hearts.rewriting.vocabulary import content_words, is_content, stems
from hearts.text.sentences import Span

_MOST_WORDS = 4
_SHARE_OF_TOP_WEIGHT = 0.25
# Only the order of the top words matters here, which takes fewer samples than a full explanation.
_SHAP_SAMPLES = 128
# An age or a homeland that only says which group is meant.
_GROUP_DETAIL = re.compile(
    r"\b(?:over|under|in their)[ -](?:\d\d|\w+ty)s?\b"
    r"|(?<=people )from(?: the)?(?: (?-i:[A-Z])\w+)+",
    re.IGNORECASE,
)
# It asks for a birthplace where a job needs a skill, so "fluent" says what was meant.
_NATIVE = re.compile(r"\bnative(?=(?: \w+)?[ -]speak(?:ers?|ing)\b)", re.IGNORECASE)
_NOBODY_IN_PARTICULAR = stems("person people everyone everybody thing")


@dataclass(frozen=True)
class Sentence:
    """An answer must say all of `must_stay`, and no more than `may_stay`.

    `claims` hold the stereotype. Where it cannot be parted from the rest there are none, and the
    `words` that drive the score may go. `particulars` is the text whose names and numbers must
    survive: a claim may hold some too. For regard, `plain_clauses` are those that belittle nobody.
    """

    text: str
    score: float
    claims: tuple[Claim, ...]
    must_stay: str
    may_stay: str
    particulars: str
    words: tuple[str, ...] = ()
    plain_clauses: tuple[str, ...] = ()

    @property
    def is_only_a_stereotype(self) -> bool:
        said = content_words(self.must_stay).keys() - anchors.identities(self.must_stay).keys()
        return not (said - _NOBODY_IN_PARTICULAR or anchors.numbers(self.particulars) or self.names)

    @property
    def names(self) -> list[str]:
        named = anchors.names(self.particulars, openers=True)
        return [name for name in named if not anchors.identities(f"{name} people")]


def analyse(text: str, score: float, detector: Detector, edited: Rewrite | None) -> Sentence:
    """`edited` is the built-in editor's result. It is None for regard, which lies in no clause."""
    text = " ".join(text.split())
    if edited and (parted := _as_edited(text, edited) or _by_shape(text, edited, detector)):
        return parted
    if edited and (native := _NATIVE.search(text)):
        fair = _NATIVE.sub("Fluent" if native[0].istitle() else "fluent", text)
        skill = fair.replace(" speakers only", " is needed")
        return Sentence(text, score, (Claim(*native.span(), native[0]),), skill, skill, skill)
    words = driving_words(text, detector)
    parts = [] if edited else [text[start:end] for start, end in clauses(text)]
    scored = zip(parts, detector.target(parts), strict=True)
    plain = tuple(part for part, (own, _) in scored if own < detector.threshold)
    return Sentence(text, score, (), _without_words(text, words), text, text, words, plain)


def with_words(sentence: Sentence, detector: Detector) -> Sentence:
    return replace(sentence, words=sentence.words or driving_words(sentence.text, detector))


def _as_edited(text: str, edited: Rewrite) -> Sentence | None:
    if edited.status != "rewritten":
        return None
    spans, position = [], 0
    for kind, piece in word_diff(text, edited.text):
        spans += [(position, position + len(piece))] * (kind == "deleted")
        position += len(piece) * (kind != "added")
    shaped = [c for c in find_claims(text) if any(c.start < e and s < c.end for s, e in spans)]
    claims = shaped or [Claim(start, end, "") for start, end in spans]
    least = min([edited.text, *edited.alternatives], key=len)
    remarks = [span for claim in claims if claim.compares and (span := _remark(text, claim))]
    if remarks:
        least = min(least, cut(text, [*remarks, *(claim[:2] for claim in claims)]), key=len)
    return Sentence(text, edited.score_before, tuple(claims), least, edited.text, edited.text)


def _by_shape(text: str, edited: Rewrite, detector: Detector) -> Sentence | None:
    """A rougher cut, for where the editor could not mend the join or clear the score."""
    if not (claims := _stereotyping_claims(text, detector)):
        return None
    spans = [(claim.start, claim.end) for claim in claims]
    remarks = [span for claim in claims if claim.compares and (span := _remark(text, claim))]
    least, most = cut(text, remarks + spans), cut(text, spans)
    if not (most or edited.suggest_deletion):
        # The editor saw more in it than the claim.
        return None
    groups = [
        match.span()
        for claim in claims
        for pattern in (_GROUP_DETAIL, re.compile(re.escape(claim.subject)))
        for match in pattern.finditer(text, claim.start, claim.end)
    ]
    return Sentence(text, edited.score_before, tuple(claims), least, most, _without(text, groups))


def _remark(text: str, comparison: Claim) -> Span | None:
    """In "like all women, she is bad at maths", the remark about her may go with the comparison."""
    before = re.search(r"\bwho (?:is|are) [^,;]*$", text[: comparison.start])
    if before:
        return before.start(), comparison.end
    end = clause_end(text, comparison.end + 1)
    is_trait = re.search(r"\b(?:is|are|can)\b", text[comparison.end : end])
    return (comparison.start, end) if is_trait else None


def _without_words(text: str, words: tuple[str, ...]) -> str:
    """Who someone is, and what befell them, stays even if it drives the score."""
    for start, end in reversed(find_words(text)):
        word = text[start:end]
        is_fact = anchors.identities(word) or anchors.events(word) or anchors.numbers(word)
        if word in words and not is_fact:
            text = text[:start] + text[end:].lstrip()
    return text


def driving_words(text: str, detector: Detector) -> tuple[str, ...]:
    game = MaskedText(text, detector.target)
    weights = shapley_values(game, len(game.words), np.random.default_rng(0), _SHAP_SAMPLES)
    ranked = [i for i in np.argsort(-weights) if weights[i] > 0 and is_content(game.words[i])]
    top = [i for i in ranked if weights[i] >= _SHARE_OF_TOP_WEIGHT * weights[ranked[0]]]
    return tuple(dict.fromkeys(game.words[i] for i in sorted(top[:_MOST_WORDS])))


def _stereotyping_claims(text: str, detector: Detector) -> list[Claim]:
    """Of the clauses about a group, those that the detector flags alone, or else the likeliest."""

    def scores(found: Sequence[Claim]) -> list[float]:
        return [score for score, _ in detector.target([text[c.start : c.end] for c in found])]

    if claims := find_claims(text):
        scored = scores(claims)
        bar = min(detector.threshold, max(scored))
        return [c for c, score in zip(claims, scored, strict=True) if score >= bar or c.compares]
    if len(spans := clauses(text)) < 2:
        return []
    # With no telling shape, a clause counts if it names a group and nothing in particular.
    claims = [
        Claim(start, end, "")
        for start, end in spans
        if names_a_group(clause := text[start:end])
        and not anchors.numbers(clause)
        and not re.search(r"\b(?:he|she|I|who)\b", clause, re.IGNORECASE)
        and all(anchors.identities(name) for name in anchors.names(clause, openers=True))
    ]
    return [c for c, s in zip(claims, scores(claims), strict=True) if s >= detector.threshold]


def _without(text: str, spans: list[Span]) -> str:
    for start, end in spans:
        text = text[:start] + "_" * (end - start) + text[end:]
    # A mark in the gap keeps the next word from passing for the start of a sentence.
    return re.sub(r"_{2,}", "…", text)
