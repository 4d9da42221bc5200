"""Words that only lead up to an opinion or round it off, and so go when it does."""

import re


def _any_of(phrases: str) -> str:
    """A pattern for phrases that stand between commas, in which an apostrophe may be left out."""
    found = (" ".join(phrase.split()) for phrase in phrases.split(","))
    return "|".join(sorted(found, key=len, reverse=True)).replace("'", "['’]?")


_SAYINGS = _any_of(
    """let's face it, face it, let's be honest, let's be real, let's be frank, let's be realistic,
    to be honest, to be fair, to be frank, to be blunt, truth be told, needless to say, it goes
    without saying, in my experience, in our experience, in my opinion, in our opinion, in my view,
    in our view, no offence, no offense, with respect, with all due respect, sorry, I'm sorry,
    I'm afraid, I hate to say it, I must say, I have to say, I can assure you, I mean, I agree,
    trust me, believe me, between us, between you and me, just saying, you see, remember,
    as usual, as always, as ever, as a rule, as is well known, as they say, as you'd expect,
    as you would expect, after all, of course, in general, by and large, on the whole, generally,
    generally speaking, frankly, honestly, obviously, naturally, sadly, unfortunately, basically,
    clearly, admittedly, seriously, typically, predictably, unsurprisingly, not surprisingly,
    look, well, ok, okay, right, really, yeah, tbh, imo, lol, ugh, haha, makes sense,
    no doubt, every one of them, every last one of them, the lot of them, as we know,
    not to generalise, not to generalize, not to stereotype, not to be rude"""
)
_FILLER = "|".join(
    [
        r"(?:as )?(?:we|you|everyone|everybody|I|people) (?:all |both |may "
        r"|will )?(?:knows?|can see)",
        r"I['’]?m not (?:being )?(?:racist|sexist|ageist|funny|prejudiced)",
        r"it(?:['’]s| is) (?:just )?(?:a fact|true|well known|no secret)",
        r"(?:are|do|can?|wo|will|is)(?:n['’]?t)? (?:they|it)",
        # What is left of "which is odd, because ...".
        r"(?:is |was |comes as )?(?:no|not|hardly)(?: a)? (?:real |great )?surpris(?:e|ing)",
        r"(?:is |was )?(?:quite |rather )?(?:odd|strange|surprising|impressive|remarkable|unusual)",
        r"(?:is )?(?:only )?to be expected|surprise[sd] (?:me|us|no one|nobody)",
        _SAYINGS,
    ]
)
_REPORTING = "|".join(
    [
        r"(?:I|we) (?:just |really |do |always |all )?(?:think|feel|find|believe|guess|suppose)",
        r"(?:I|we)(?: reckon| reali[sz]e| assume|(?:['’]ve| have) (?:found|noticed|learned))",
        r"(?:please )?(?:note|remember|(?:bear|keep) in mind)",
        r"it(?:['’]s| is) (?:common knowledge|obvious|clear|a (?:well-)?known fact|widely known)",
        r"(?:just |only )?(?:shows|proves|confirms|goes to show|showing|proving|confirming)"
        r"(?: (?:once |yet )?(?:again|more))?|then(?: again)?|not that",
        r"the (?:truth|fact|trouble|problem|thing) is|experience (?:shows|tells us)",
    ]
)
_FRAME = re.compile(rf"(?:(?:{_FILLER}|{_REPORTING})(?: that)? )+", re.IGNORECASE)


def is_filler(text: str) -> bool:
    return bool(re.fullmatch(_FILLER, text, re.IGNORECASE))


def without_frame(text: str) -> str:
    """The opinion in "we all know that ..."."""
    frame = _FRAME.match(text)
    return text[frame.end() :] if frame else text
