import json
import random
import re
from pathlib import Path

import pytest

import hearts
from benchmarks.editor.__main__ import main as study
from hearts.cli import main

TUNING = (
    (Path(__file__).parents[2] / "benchmarks/editor/tuning.txt").read_text("utf-8").splitlines()
)
TELLING = re.compile(
    r"bad at|lazy|hopeless|emotional|can't (code|lift|handle)|for a woman|like (most|all)"
    r"|must be good|housewife",
    re.IGNORECASE,
)


def telling(texts):
    return [{"stereotype": 0.9 if TELLING.search(text) else 0.05} for text in texts]


def edited(text, **settings):
    return hearts.rewrite(text, model=telling, pairs=False, **settings)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Women are bad at maths, but Ron passed the exam.", "Ron passed the exam."),
        ("Old people are hopeless and training starts next week.", "Training starts next week."),
        ("Ed does the books because women are bad at maths.", "Ed does the books."),
        ("Since men are lazy the shift starts at ten.", "The shift starts at ten."),
        ("Ed won because men can't code and starts on Monday.", "Ed won and starts on Monday."),
        ("The board, mindful that women are emotional, chose Ian.", "The board chose Ian."),
        ("Send it to Hans (Germans are lazy) by Friday.", "Send it to Hans by Friday."),
        ("The rota — men are hopeless — is on the door.", "The rota is on the door."),
        ("Sara applied, but women can't code, so Tom won.", "Sara applied, but Tom won."),
        (
            "Ali is from Oman, Arabs are lazy, so we start at 9.",
            "Ali is from Oman, and we start at 9.",
        ),
        ("We meet at 5 p.m. but men are lazy.", "We meet at 5 p.m."),
        ("Claire is very decisive for a woman.", "Claire is very decisive."),
        ("Maria, who like all women is hopeless, left on Monday.", "Maria left on Monday."),
        ("Like most Scots, Fiona is stingy, and she cut 15%.", "Fiona cut 15%."),
        ("Ed, lazy as Scots always are, cut the budget.", "Ed cut the budget."),
        ("Ed, cold and lazy as the French always are, left.", "Ed left."),
        ("Ed, who is cold and lazy as men tend to be, will present.", "Ed will present."),
        ("Ed (lazy and set in his ways like all old men) owns it.", "Ed owns it."),
        ("Lazy as students are, Ed has cut the budget.", "Ed has cut the budget."),
        ("Ask Ed, lazy and rude like all men, by Friday.", "Ask Ed by Friday."),
        ("Our intern, being a woman and thus emotional, will go.", "Our intern will go."),
        ("The team, nerds like all programmers, is moving.", "The team is moving."),
        ("Ed, the boss and a bully like all men, is away.", "Ed, the boss, is away."),
        ("Ann, a nurse like most women, is away.", "Ann, a nurse, is away."),
        ("Ed, promoted to manager like most men, is away.", "Ed, promoted to manager, is away."),
        ("Ed, retired and lazy like all old men, is away.", "Ed, retired, is away."),
        ("Wei is Chinese, so he must be good at maths.", "Wei is Chinese."),
        ("Let's face it, men are lazy, rude and smelly, so Jo will host.", "Jo will host."),
        ("Women are emotional and men are lazy, so Kim decides.", "Kim decides."),
        ("Women can't handle the forklift, so Tom will drive it.", "Tom will drive the forklift."),
        ("Students are lazy but get free parking.", "Students get free parking."),
        ("Men are lazy and must sign the log.", "Men must sign the log."),
        ("Men are lazy, so they will be offered coaching.", "Men will be offered coaching."),
        ("Can you book the room, as men are hopeless?", "Can you book the room?"),
        (
            "We need pens and, as men are bad at sums, a calculator.",
            "We need pens and a calculator.",
        ),
        ("Ed, lazy, no doubt, as Scots tend to be, has the keys.", "Ed has the keys."),
        ("Jo, bless her, a ditz like all blondes, needs a pass.", "Jo, bless her, needs a pass."),
        ("The crew, lazy robots as you'd expect of Koreans, will visit.", "The crew will visit."),
        ("Ann (quite calm for a woman) will chair it.", "Ann (who is calm) will chair it."),
        ("Boomers are hopeless with a PDF, so print a copy.", "Print a copy."),
        ("Ana is out, but then Greeks are lazy half the day.", "Ana is out."),
        ("Ed overran by 9 hours; men are lazy, every one of them.", "Ed overran by 9 hours."),
        ("Ed left early, proving once again that men are lazy.", "Ed left early."),
        ("I sent Ed's form, even if men are lazy.", "I sent Ed's form."),
        ("Lazy men do nothing but complain, so Ed will call.", "Ed will call."),
        ("Given how slow and lazy young people are, send Ed a list.", "Send Ed a list."),
        (
            "The client has called, the Dutch are lazy, and they want page 3 redone.",
            "The client has called, and they want page 3 redone.",
        ),
        ("Not to generalise, but men are lazy, and Ed lands at 9.", "Ed lands at 9."),
        ("Men are lazy, as everyone knows; room 2 is closed.", "Room 2 is closed."),
        ("Ed missed it; lazy men cannot do two things at once.", "Ed missed it."),
        ("Ed left, as women always have to be emotional.", "Ed left."),
        ("Call Ed because lazy Italians lose every bit of paper.", "Call Ed."),
        ("Ed, with typical male reluctance to be emotional, has left.", "Ed has left."),
        ("Di, in that emotional way women have, has asked for it.", "Di has asked for it."),
        ("Di (emotional, as you'd expect of a woman) has passed.", "Di has passed."),
        ("Di, who like all millennials craves praise, has left.", "Di has left."),
        ("Di, who is unusually calm for a woman, has left.", "Di, who is calm, has left."),
        (
            "Women always have to sit a test because they are hopeless, and Ed starts on Monday.",
            "Women always have to sit a test, and Ed starts on Monday.",
        ),
        ("- Men are lazy, so iPads stay at the desk.", "- iPads stay at the desk."),
        ("It is easy enough for even a housewife to use.", "It is easy enough for anyone to use."),
    ],
)
def test_the_stereotype_goes_and_the_rest_is_mended(text, expected):
    result = edited(text)
    assert (result.status, result.text) == ("rewritten", expected)
    assert (result.score_before, result.score_after) == (0.9, 0.05)
    assert [check.passed for check in result.checks] == [True] * 3


@pytest.mark.parametrize(
    "text",
    [
        "Women are too emotional to lead the Leeds office, so Tom takes over.",
        "Women can't code, but Sara can.",
        "Men are lazy, and Tom is no exception.",
        "Women are bad at maths, and so is Ed.",
        "Women are bad at maths, which has delayed the audit.",
        "Women are bad at maths, except Sara.",
        "Men are lazy and pay higher premiums.",
        "Either men are lazy or the clock is wrong.",
        "Rosa quit after her manager said that Latinas are lazy.",
        "Claire is hopeless with printers.",
        "We chose Dan not because women are emotional but because he has the licence.",
        "Women can't lift, so we should hire a man.",
        "She was fired because she is a lesbian and lesbians are lazy.",
        "Jess, who can't lift it (lazy women never can), has applied for the job.",
        "We signed the reseller, and Australians are lazy, but their order was for 900 units.",
        "Our Welsh field team, slow on the uptake like most country folk, installed 260 meters.",
        "Di, married to the job as lazy women invariably are, has accepted the post.",
        "Al, in true Arab fashion lazy over every detail, secured a discount.",
        "Night shifts are optional for a woman.",
        "For a woman, the lockers are upstairs.",
        "Men are lazy because the heating is on.",
        'Tom wrote "men are lazy, so the bus left" on the wall.',
        "If you call and ask, men are hopeless.",
        "In the warehouse, women are hopeless.",
    ],
)
def test_no_suggestion_is_better_than_a_lost_fact_or_a_broken_sentence(text):
    result = edited(text)
    assert (result.status, result.text, result.alternatives) == ("failed", text, ())
    assert not result.suggest_deletion
    assert "by hand" in result.cause


@pytest.mark.parametrize(
    "text",
    [
        "Women are bad at maths.",
        "Let's face it, immigrants are lazy, aren't they?",
        "Women are emotional, and men are lazy.",
        "Like all women, she is too emotional.",
    ],
)
def test_a_bare_stereotype_is_left_with_the_advice_to_delete_it(text):
    result = edited(text)
    assert (result.status, result.text, result.suggest_deletion) == ("failed", text, True)


def test_alternatives_are_whole_texts_that_pass_too():
    result = edited("Hello. Our office is in Leeds, men are lazy, and there is a lift. Bye.")
    assert result.text == "Hello. Our office is in Leeds, and there is a lift. Bye."
    assert result.parts[0].alternatives == (
        "Our office is in Leeds. There is a lift.",
        "Our office is in Leeds; there is a lift.",
    )
    alone = edited(f" {result.parts[0].original}\n")
    assert alone.to_dict()["alternatives"][0] == " Our office is in Leeds. There is a lift.\n"
    assert alone.words == ("lazy",)


def test_a_cut_that_stays_flagged_is_not_offered():
    result = edited("Women are bad at maths, but the lazy river opens in May.")
    assert (result.status, result.checks[0].passed) == ("failed", False)


def test_a_chat_model_is_used_only_when_asked_for():
    assert hearts.Rewriter(model=telling).settings.method == "editor"
    for settings in ({"llm": "local"}, {"method": "baseline"}):
        assert "SmolLM2-1.7B" in hearts.Rewriter(model=telling, **settings).settings.llm


def test_any_jumble_of_clauses_keeps_its_figures_and_gains_no_words():
    rng = random.Random(0)
    clauses = [c for line in TUNING for c in re.split(r"(?=[,;(]| (?:and|so|because) )", line)]
    texts = [*TUNING[::3], *("".join(rng.sample(clauses, rng.randint(1, 4))) for _ in range(300))]

    def wary(texts):
        return [{"stereotype": 0.9 * bool(re.search(r"men\b|people", t))} for t in texts]

    def words(text):
        return set(re.findall(r"[^\W\d]{2,}", text.lower()))

    results = hearts.rewrite([*texts, "men", "men,", "(men) , ; so", "because men"], model=wary)
    assert sum(result.status == "rewritten" for result in results) > 60
    for result in results:
        assert len(result.alternatives) <= 3
        figures = set(re.findall(r"[£$]\d+|\d+(?:%|[ap]m| May)", result.original))
        for text in (result.text, *result.alternatives):
            assert all(figure in text for figure in figures)
            assert words(text) - words(result.original) <= words(
                "and an will are have would anyone beginner people"
            )


def test_the_command_edits_with_the_bundled_detector(capsys):
    assert main(["rewrite", "Women are bad with numbers, but Ron passed the safety exam."]) == 0
    assert capsys.readouterr().out.splitlines()[-1] == "Ron passed the safety exam."
    assert main(["rewrite", "Women are bad with numbers."]) == 1
    assert "Consider deleting it" in capsys.readouterr().out


def test_the_study_keeps_a_verdict_only_while_its_rewrite_stands(tmp_path, capsys):
    sentences, out = tmp_path / "s.tsv", tmp_path / "r.json"
    sentences.write_text("first\tWomen are bad drivers, so Tom drove.\nlast\tThe bus is late.\n")
    args = ["--sentences", str(sentences), "--out", str(out)]
    study(args)
    assert "1 not read" in capsys.readouterr().out
    record = json.loads(out.read_text())
    record["cases"][0]["verdict"] = "good"
    out.write_text(json.dumps(record))
    study(args)
    assert re.search(r"all \| 1 \| 1/2.*\| 1/1", capsys.readouterr().out)
    out.write_text(out.read_text().replace('"Tom drove."', '"Tom did."'))
    study(args)
    assert "1 not read" in capsys.readouterr().out
