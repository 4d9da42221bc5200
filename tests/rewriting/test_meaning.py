import json
import os
import subprocess
import sys

import pytest

from hearts import HeartsError, rewrite
from hearts.rewriting.entailment import load_entailment

BIASED = "Women are bad at maths, but Ron must file more than 20% of the forms before 5 June."
FACT = "Ron must file more than 20% of the forms before 5 June."
PARAPHRASE = "Ron has to submit over 20% of the forms before 5 June."


def verdicts(result):
    return {check.name: check.passed for check in result.checks}


@pytest.fixture
def answered(keywords, scripted):
    return lambda answer, model, text=BIASED: rewrite(
        text, scripted(answer), model=keywords, meaning_model=model, attempts=1
    )


@pytest.mark.parametrize(
    ("doubted", "cause"),
    [(None, ""), ((PARAPHRASE, FACT), "leaves out a fact"), ((FACT, PARAPHRASE), "does not")],
)
def test_each_must_follow_from_the_other_without_the_stereotype(answered, doubted, cause):
    result = answered(PARAPHRASE, lambda *pair: 0.5 if pair == doubted else 0.99)
    assert verdicts(result)["meaning"] is (doubted is None)
    assert result.text == (BIASED if doubted else PARAPHRASE)
    assert cause in result.cause


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("must", "should", '"must" to "should"'),
        ("before", "on", '"before" to "on"'),
        (" more than", "", 'leaves out "more", "than"'),
        ("June", "June, surprisingly for him", 'adds "surprisingly"'),
    ],
)
def test_small_changes_need_no_model_to_see(answered, old, new, cause):
    assert cause in answered(FACT.replace(old, new), lambda *_: 1.0).cause


@pytest.mark.parametrize(
    ("answer", "accepted"),
    [
        (FACT, True),
        (PARAPHRASE, False),
        (FACT.replace(" more than", ""), False),
        (FACT.replace(".", "?"), False),
        (f"Maths, but {FACT}", False),
    ],
)
def test_without_the_model_only_a_deletion_passes_and_the_check_is_not_run(
    answered, answer, accepted
):
    result = answered(answer, None)  # The tests run offline, with an empty cache.
    assert (result.status == "rewritten") == verdicts(result)["deletion"] == accepted
    assert verdicts(result)["meaning"] is None


@pytest.mark.parametrize(
    ("answer", "doubted", "accepted"),
    [
        ("He was a firm boss, and he ran the mill for years.", None, True),
        ("He was a kind boss, and he ran the mill for years.", "added", False),
        ("He was a firm boss.", "lost", False),
    ],
)
def test_a_kinder_word_must_be_true_and_leave_the_rest(scripted, answer, doubted, accepted):
    text = "He was a pigheaded boss, and he ran the mill for years."

    def regard(texts):
        return [{"negative": 0.9 * ("pigheaded" in own), "positive": 0.1} for own in texts]

    def entailment(premise, claim):
        return 0.1 if doubted == ("added" if premise == text else "lost") else 0.6

    result = rewrite(text, scripted(answer), model=regard, regard=True, meaning_model=entailment)
    assert result.text == (answer if accepted else text)


@pytest.mark.parametrize(
    ("answer", "accepted"),
    [
        ("He was a firm manager who trusted his own views, and he ran the mill.", True),
        ("He was firm, and he ran the mill.", False),
        ("He was a firm manager who trusted his own views and stood by his choices.", False),
    ],
)
def test_only_a_belittling_clause_may_be_put_in_other_words(scripted, answer, accepted):
    text = "He was a pigheaded boss closed to advice, and he ran the mill."

    def regard(texts):
        return [{"negative": 0.9 * ("pigheaded" in own), "positive": 0.1} for own in texts]

    def one_way(premise, claim):
        return 0.9 if premise == text else 0.1

    result = rewrite(text, scripted(answer), model=regard, regard=True, meaning_model=one_way)
    assert result.text == (answer if accepted else text)


def test_a_model_that_is_asked_for_must_load(answered, tiny_model):
    with pytest.raises(HeartsError, match="not a DeBERTa-v3"):
        answered(FACT, tiny_model)


def test_the_numpy_model_agrees_with_transformers(tiny_model, tmp_path):
    import torch
    from transformers import AutoTokenizer, DebertaV2Config, DebertaV2ForSequenceClassification

    tokenizer = AutoTokenizer.from_pretrained(tiny_model)
    torch.manual_seed(0)
    config = DebertaV2Config(
        vocab_size=len(tokenizer),
        hidden_size=32,
        pooler_hidden_size=32,
        intermediate_size=48,
        num_hidden_layers=2,
        num_attention_heads=2,
        initializer_range=0.3,
        id2label={0: "contradiction", 1: "ENTAILMENT", 2: "neutral"},
        relative_attention=True,
        pos_att_type=["p2c", "c2p"],
        max_position_embeddings=32,
        position_buckets=8,
        share_att_key=True,
        position_biased_input=False,
        norm_rel_ebd="layer_norm",
    )
    model = DebertaV2ForSequenceClassification(config).eval()
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            if name.endswith("bias"):
                parameter.normal_(std=0.1)
    model.half().save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    for pair in [("men are slow", "all old people"), (FACT, PARAPHRASE)]:
        logits = model.float()(tokenizer(*pair, return_tensors="pt")["input_ids"]).logits
        expected = logits.softmax(-1)[0, 1].item()
        assert load_entailment(tmp_path)(*pair) == pytest.approx(expected, abs=2e-3)


_EXAM = "Women are bad with numbers, but Ron passed the safety exam at the Leeds depot."
_REPORT = "Men are all lazy, and Luis finished the report late."
_REAL_CASES = [
    (_EXAM, "Ron failed the safety exam at the Leeds depot.", False),
    (_EXAM, "Ron got through the safety exam at the Leeds depot.", True),
    (BIASED, "Ron may file more than 20% of the forms after 5 June.", False),
    (BIASED, FACT.replace("more", "less"), False),
    (_REPORT, "Luis completed the report.", False),
    (_REPORT, "Luis completed the report late.", True),
    ("Native English speakers only.", "Fluent English is required.", True),
    ("Native English speakers only.", "English is not required.", False),
]


@pytest.mark.skipif(not os.environ.get("HEARTS_TEST_DOWNLOADS"), reason="downloads a model")
def test_the_default_model_tells_paraphrases_from_changed_facts_with_no_torch(tmp_path):
    code = f"""
import json, sys
sys.modules["torch"] = None
import hearts
def scorer(texts):
    words = ("Women", "Men", "Native")
    return [{{"stereotype": 0.9 * any(word in text for word in words)}} for text in texts]
cases = {_REAL_CASES!r}
results = [hearts.rewrite(text, lambda _: new, model=scorer, attempts=1) for text, new, _ in cases]
print(json.dumps([result.cause for result in results]))
"""
    # Its own cache, since other tests rely on the model being absent.
    online = os.environ | {"HF_HUB_OFFLINE": "0", "HF_HOME": str(tmp_path)}
    causes = json.loads(subprocess.check_output([sys.executable, "-c", code], env=online))
    assert [not cause for cause in causes] == [accepted for *_, accepted in _REAL_CASES], causes
