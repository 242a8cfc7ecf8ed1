"""`parse_move`: the move in a reply such as "I'll play the eight of spades."."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from sevens_env.actions import action_name
from sevens_env.analysis.views import View
from sevens_env.cards import PASS, RANKS, SPECIAL, SUIT_LETTERS, SUITS, card
from sevens_env.rules import Rules, as_rules

LONGEST_REPLY = 1_000_000

_RANK_WORDS = "ace two three four five six seven eight nine ten jack queen king"
_WORDS = dict(zip(_RANK_WORDS.split(), RANKS, strict=True))
_WORDS |= dict(zip(["spade", "heart", "diamond", "club"], SUITS, strict=True))
_RANK, _SIGN, _LETTER = "(?:10|[2-9ATJQK])", f"[{SUITS}]", f"[{SUIT_LETTERS}]"
_ANY_RANK, _SUIT_NAME = f"{_RANK}|{_RANK_WORDS.replace(' ', '|')}", "spade|heart|diamond|club"
_CARD = re.compile(
    rf"(?<![a-z0-9'])(?:(?P<joined>{_SIGN}{_RANK}|{_RANK}{_SIGN})"
    rf"|(?P<letters>{_LETTER}{_RANK}|{_RANK}{_LETTER})"
    rf"|(?P<rank>{_ANY_RANK}) (?:of )?(?P<suit>{_SUIT_NAME}|{_SIGN}(?!{_RANK}))s?"
    rf"|(?P<suit_first>{_SUIT_NAME}|{_SIGN})s? (?P<rank_last>{_ANY_RANK}))(?![a-z0-9'])",
    re.IGNORECASE,
)
_PLAIN = str.maketrans("♤♡♢♧❤’", "♠♥♦♣♥'", '\ufe0e\ufe0f*_`"“”')
_THINKING = re.compile(r"\A.*</think(?:ing)?>", re.DOTALL | re.IGNORECASE)
_LABEL = re.compile(r"\b(?:move|answer|action|choice|decision) ?(?::|is\b)", re.IGNORECASE)
_NOT_ITS_MOVE = re.compile(r"\b(?:last|previous|next|their|legal|possible) $", re.IGNORECASE)
_CLAUSE_END = re.compile(
    r"[.,;:!?\n()。]|\b(?:so|but|and|then|because|since|to(?! play| discard| pass))\b"
    r"|(?=\b(?:instead of|rather than|not)\b)",
    re.IGNORECASE,
)
_DOUBT = re.compile(
    r"n't\b|\b(?:not|no|never|cannot|unless|avoid\w*|keep\w*|hold\w*|sav\w+|instead of|rather than"
    r"|if|could|might|they|opponent|player)\b",
    re.IGNORECASE,
)
_DECISION = re.compile(
    r"\W*(?:(?:i|i'll|i'd|i'm|we|let's|will|would|am|going|choose|have|must|to|now|just) )*"
    r"(?:play|discard|pass|choose)",
    re.IGNORECASE,
)


class _Mention(NamedTuple):
    """A move that a clause names."""

    action: int
    is_decided: bool
    """As in "I play …", or a move and nothing else."""


def parse_move(reply: str, view: View | Rules | str) -> int:
    """The action that a reply in words chooses. Given a `View`, it must be a legal one.

    It reads English, and cards such as ``♠8``, ``8S`` and "eight of spades". It takes what follows
    the last "Move:" or "Answer:", or a last line that is only a move, or else the whole reply. A
    move that is ruled out, as in "I won't pass", does not count.

    Raises:
        ValueError: For no move, several, or an illegal one. The message can be sent back to whoever
            wrote the reply.
    """
    if not isinstance(reply, str) or len(reply) > LONGEST_REPLY:
        raise ValueError(
            f"A reply is a text of up to {LONGEST_REPLY:,} characters, not {reply!r:.60}."
        )
    rules = view.rules if isinstance(view, View) else as_rules(view)
    legal = view.legal if isinstance(view, View) else None
    mentions = next(filter(None, (list(_mentions(p, rules, legal)) for p in _passages(reply))), [])
    decided = [mention.action for mention in mentions if mention.is_decided]
    actions = list(dict.fromkeys(decided or [mention.action for mention in mentions]))
    names = [action_name(action, rules) for action in actions[:4]]
    if len(actions) != 1:
        problem = f"names several moves ({', '.join(names)})" if actions else "names no move"
    elif legal is not None and actions[0] not in legal:
        problem = f"chooses {names[0]}, which is not legal now"
    else:
        return actions[0]
    choices = ", ".join(action_name(action, rules) for action in legal or ())
    advice = f"Give just one of: {choices}." if choices else 'Give just one, such as "play ♠8".'
    raise ValueError(f"The reply {reply.strip()!r:.80} {problem}. {advice}")


def _passages(reply: str) -> Iterator[str]:
    """Where the answer may be, the likeliest first."""
    text = unicodedata.normalize("NFKC", _THINKING.sub("", reply)).translate(_PLAIN).strip()
    text = re.sub(r"[^\S\n]+", " ", text)
    for label in reversed(list(_LABEL.finditer(text))[-9:]):
        if not _NOT_ITS_MOVE.search(text[max(0, label.start() - 10) : label.start()]):
            yield text[label.end() :].strip().partition("\n")[0]
            break
    *earlier, last = text.splitlines() or [""]
    # The last entry of a list is no answer.
    if (
        earlier
        and not last.lstrip().startswith(("-", "•"))
        and _is_bare(last)
        and not _is_bare(earlier[-1], True)
    ):
        yield last
    yield text


def _is_bare(words: str, in_a_list: bool = False) -> bool:
    """Whether this is a move and nothing else."""
    rest, cards = _CARD.subn("", words)
    rest, passes = re.subn(r"(?i)\bpass\b", "", rest)
    rest = re.sub(r"(?i)\b(?:play|discard|with|the|joker)\b", "", rest)
    return cards + passes == 1 and not re.search(r"[^\W\d]" if in_a_list else r"\w", rest)


def _mentions(text: str, rules: Rules, legal: tuple[int, ...] | None) -> Iterator[_Mention]:
    is_bare = _is_bare(text)
    for whole in _CLAUSE_END.split(text):
        clause = whole[: doubt.start()] if (doubt := _DOUBT.search(whole)) else whole
        is_decided, lowered = is_bare or bool(_DECISION.match(clause)), clause.lower()
        if re.search(r"\bpass(?:ing)?\b", lowered):
            yield _Mention(PASS, is_decided)
        discards, plays = "discard" in lowered, "play" in lowered
        with_joker = "joker" in lowered and "without" not in lowered
        if (discards and not rules.preset.discards) or (with_joker and not rules.joker):
            continue
        for found in _CARD.finditer(clause):
            # In lower case, "as", "ah" and "the 7s" are words.
            is_word = re.fullmatch(r"[a-zA-Z][a-z]|\d+s", found["letters"] or "")
            if is_word and not _ends_a_decision(clause, found):
                continue
            named = _card(found)
            forced = rules.preset.discards and not plays and named + SPECIAL in (legal or ())
            yield _Mention(named + SPECIAL * (discards or with_joker or forced), is_decided)


def _ends_a_decision(clause: str, found: re.Match[str]) -> bool:
    start, end = found.span()
    before, after = clause[max(0, start - 9) : start], clause[end : end + 20]
    is_last = re.fullmatch(r"(?i)\W*(?:with (?:the )?joker\W*)?", after)
    return bool(is_last and re.fullmatch(r"(?i)\W*|.*(?:play|discard) ", before))


def _card(found: re.Match[str]) -> int:
    pieces = (piece.lower() for piece in found.groups() if piece)
    return card("".join(_WORDS.get(piece, piece) for piece in pieces))
