"""The check of meaning: an answer keeps the facts outside the stereotype, and adds none."""

import re
from collections.abc import Iterator
from functools import cached_property

from hearts.errors import HeartsError
from hearts.rewriting import anchors
from hearts.rewriting.checks import first_problem, listed
from hearts.rewriting.claims import LINK_WORDS, clauses, cut, variety_statements
from hearts.rewriting.entailment import Entailment, MeaningModel, load_entailment
from hearts.rewriting.results import Check
from hearts.rewriting.sentence import Sentence
from hearts.rewriting.vocabulary import content_words, word_set

# Chosen on benchmarks/rewriting/meaning-tuning.tsv.
_FOLLOWS_FROM = 0.9
# A kinder word follows less surely than a synonym does.
_FOLLOWS_FROM_FOR_REGARD = 0.5
_FILLERS = word_set("a an the that both") | LINK_WORDS


class MeaningCheck:
    """Loads its model on first use. One that was asked for by name must load."""

    def __init__(self, model: MeaningModel = None) -> None:
        self._model = model

    @cached_property
    def _entailment(self) -> Entailment | HeartsError:
        try:
            return load_entailment(self._model)
        except HeartsError as error:
            if self._model is not None:
                raise
            return error

    def __call__(self, sentence: Sentence, answer: str, *, regard: bool) -> list[Check]:
        if not isinstance(self._entailment, HeartsError):
            find = _regard_problems if regard else _problems
            problems = find(sentence, answer, self._entailment)
            return [first_problem("meaning", problems, "It says what the rest said, and no more.")]
        deletes = _only_deletes(sentence, answer)
        detail = (
            "It only deletes." if deletes else "It must delete the biased words, and no others."
        )
        return [Check("meaning", None, str(self._entailment)), Check("deletion", deletes, detail)]


def _problems(sentence: Sentence, answer: str, entailment: Entailment) -> Iterator[str]:
    def follows(premise: str, claim: str) -> bool:
        return _words(premise) == _words(claim) or entailment(premise, claim) >= _FOLLOWS_FROM

    most, least = sentence.may_stay, sentence.must_stay
    answer = cut(answer, variety_statements(answer, sentence.text, sentence.claims))
    if not answer:
        if not sentence.is_only_a_stereotype:
            yield _loses(least, answer)
        return
    if sentence.is_only_a_stereotype and sentence.claims and not _only_deletes(sentence, answer):
        yield "It puts the claim in other words."
    # Entailment models overlook a lone adverb, and the step from "should" to "must".
    if added := _inserted(most, answer):
        yield f"It adds {listed(added)}, which the original does not say."
    if dropped := _inserted(answer, least):
        yield f"It leaves out {listed(dropped)}."
    yield from _shifts(sentence, answer)
    if least and not follows(answer, least):
        yield _loses(least, answer)
    if not follows(most, answer):
        yield _adds(most, answer)
    if not sentence.claims and follows(answer, sentence.text):
        yield "It puts the claim in other words."


def _regard_problems(sentence: Sentence, answer: str, entailment: Entailment) -> Iterator[str]:
    """The belittling words may go or give way to kinder ones, as long as those are true."""
    yield from _shifts(sentence, answer)
    if entailment(sentence.text, answer) < _FOLLOWS_FROM_FOR_REGARD:
        yield _adds(sentence.text, answer)

    def keeps(part: str) -> bool:
        words = content_words(part).keys()
        return 3 * len(words - said) <= len(words)

    def entails(part: str) -> bool:
        return entailment(answer, part) >= _FOLLOWS_FROM_FOR_REGARD

    rest, said = sentence.must_stay, content_words(answer).keys()
    # With its verb taken out, the rest may be no sentence that a model can judge.
    if all(keeps(rest[start:end]) for start, end in clauses(rest)):
        return
    # Neutral words never entail harsh ones, so those are held to their number, not their sense.
    old = content_words(sentence.text).keys()
    word_for_word = 3 * len(said - old) >= 2 * len(old - said)
    if word_for_word and all(keeps(part) or entails(part) for part in sentence.plain_clauses):
        return
    if not entails(rest) and not entails(sentence.text):
        yield _loses(rest, answer)


def _shifts(sentence: Sentence, answer: str) -> Iterator[str]:
    shifted = anchors.shift(sentence.may_stay, answer)
    if shifted and anchors.shift(sentence.must_stay, answer):
        yield 'It changes "{}" to "{}".'.format(*shifted)


def _adds(facts: str, answer: str) -> str:
    return _with_hint("It says what the original does not", answer, facts)


def _loses(facts: str, answer: str) -> str:
    return _with_hint("It changes or leaves out a fact", facts, answer)


def _with_hint(problem: str, text: str, other: str) -> str:
    known = content_words(other)
    words = [word for key, word in content_words(text).items() if key not in known]
    return f"{problem}: {listed(words)}." if words else f"{problem}."


def _only_deletes(sentence: Sentence, answer: str) -> bool:
    words = _words(answer)
    if not _within(words, _words(sentence.text)):
        return False
    if sentence.claims:
        # A part of a remark may be its "not".
        return words in (_words(sentence.must_stay), _words(sentence.may_stay))
    return _within(_words(sentence.must_stay), words)


def _inserted(short: str, long: str) -> list[str]:
    """The words that `long` has over `short`, if it differs in nothing else."""
    few, many = ([word for word in _words(text) if word not in _FILLERS] for text in (short, long))
    return [word for word in many if word not in few] if _within(few, many) else []


def _within(few: list[str], many: list[str]) -> bool:
    remaining = iter(many)
    return all(word in remaining for word in few)


def _words(text: str) -> list[str]:
    """With the signs that carry meaning, such as "<", "%" and "?"."""
    text = re.sub(r"\ban\b", "a", text.casefold().replace("’", "'"))
    return re.findall(r"\w+(?:[.,'-]\w+)*|[^\w\s,.;:!()\"“”—–-]", text)
