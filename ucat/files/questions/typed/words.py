"""The lines that stand round a question: its number, its answer, its explanation and the like."""

import re
from functools import lru_cache
from typing import NamedTuple


def _any(words: str) -> str:
    return "(?:" + "|".join(word.replace("_", " ") for word in words.split()) + ")"


# An answer line in a language that isn't here is known by its shape: see `keys.py`.
_ANSWER = _any(
    "answers? ans key solutions? sol respuestas? soluci[oó]n(?:es)? clave r[eé]ponses? corrig[ée] "
    "antwort(?:en)? l[oö]sung(?:en)? respostas? gabarito rispost[ae] soluzion[ei] antwoord(?:en)? "
    "jawaban jawapan jawab kunci cevap(?:lar)? yanıt odpowied[źz]i? odpověď válasz răspuns svar "
    "vastaus odgovor sagot jibu đáp_án ответы? відповід[ьі] отговор απάντηση الإجابة الاجابة "
    "الجواب پاسخ جواب תשובה उत्तर উত্তর คำตอบ เฉลย (?:正确|正確|参考)?答案 正解 解答 答え 정답"
)
_RIGHT = _any(
    "correct[aoe]?s? right corret[ta]{1,2} richtige? bonne juiste? benar betul doğru poprawna "
    "prawidłowa "
    "správná helyes corect rätt riktig oikea правильн(?:ый|а|ые) верный σωστή الصحيحة صحيح सही đúng"
)
_FILLER = _any(
    "the la el die de best final option choice letter opci[oó]n alternativa yang sheet anahtarı "
    "and with & explanations"
)
# Spares each bullet, number and option's letter a long list of words.
_WORD_AHEAD = r"(?=[^\W\d]|&)(?![A-Za-z]\W)"
_WORD = f"{_WORD_AHEAD}(?:{_ANSWER}|{_RIGHT}|{_FILLER})"
_LEAD = r"[^\w(\[]{0,6}"
_ANSWER_LINE = re.compile(
    rf"{_LEAD}[(\[【]?(?P<label>(?:a )?{_WORD}(?: {_WORD}){{0,4}})(?!\w)[】]?"
    r"(?P<joint> ?\.? ?(?:[:=：]-?|->|[-–—→](?!\d))|\.| (?:is|es|est|ist|é|è|adalah|là)\b:?|)"
    r"\s*(?P<value>.*)",
    re.I,
)
_TELLING = re.compile(rf"(?<!\w)(?:{_ANSWER}|{_RIGHT})(?!\w)", re.I)
_SHORT_VALUE = re.compile(r"\(?[A-Z1-9][.)]?|\([a-z]\).*|[^\W\d_][.)]?|[A-Z][.)] .*|")
_EXPLANATION = re.compile(
    _LEAD
    + _WORD_AHEAD
    + _any(
        "(?:answer_|brief_)?explanations? (?:general_)?feedback rationale reason(?:ing)? why exp "
        "explicaci[oó]n justificaci[oó]n explication justification erkl[aä]rung begr[uü]ndung "
        "explicação justificativa spiegazione uitleg pembahasan penjelasan açıklama wyjaśnienie "
        "giải_thích lời_giải объяснение пояснение пояснення الشرح व्याख्या 解析 解説 해설"
    )
    + r" ?(?:[:：]|[-–—] |$)\s*(.*)",
    re.I,
)
_DETAIL_NAME = _any(
    "pts points? marks? score dif difficulty level ref obj top topic category subject key nat sta "
    "loc msc not type title hint source reference tags? bloom's section part chapter unit skill"
)
_DETAIL = re.compile(rf"(?:^|(?<=\s))({_DETAIL_NAME}):\s*", re.I)
_POINTS = re.compile(r"\s*[(\[]?\d{1,3} (?:points?|marks?)[)\]]?|Marked out of [\d.,]+", re.I)
_CAPITAL_DETAIL = re.compile(r"\s(?:PTS|DIF|REF|OBJ|TOP|KEY|NAT|STA|LOC|MSC|NOT):")
_QUESTION = _any(
    "q question ques qn no item problem pregunta frage aufgabe questão pergunta domanda vraag "
    "soal soalan soru pytanie otázka câu вопрос задание питання ερώτηση السؤال سؤال प्रश्न ข้อ "
    "問題? 第 문제"
)
_NUMBERED = re.compile(
    rf"\s*(?:(?P<word>{_QUESTION}\.? ?#? ?|#)(?P<named>\d{{1,6}})题?"
    r"(?: of \d+)?(?: ?\([^()]{1,20}\))?(?: ?[.):：、–—-]+\s*|\t\s*|$| +(?=(?-i:[A-Z¿])))"
    r"|(?:_{2,}\s*)?[(\[]?(?P<bare>\d{1,6})"
    r"(?: ?(?:\.\)|\.-|[.):\]])(?:\s+|$)|[.)](?=[^\W\d]{2}|[¿\"])|[、．）]\s*| ?[-–] (?=[^\W\d]{2})"
    r"|\t\s*(?=\D))"
    rf"|(?:{_QUESTION} ?[:：]|q\.|#q)\s+)",
    re.I,
)
_OPTIONS_HEADING = re.compile(
    _any("options? choices answer_(?:choices|options) answers? opciones select_one choose_one")
    + " ?:",
    re.I,
)
# Words for points, levels and the like, whose digits could pass for keys.
NOT_A_KEY = re.compile(
    r"p[ou][iu]?n[ktc]|pts|mark|score|skor|weight|level|nive|diffi|dific|schwier|time|year|grade|"
    r"class|klas|unit|chapter|балл",
    re.I,
)
_TRUTHS = (
    "true/false verdadero/falso vrai/faux wahr/falsch richtig/falsch verdadeiro/falso vero/falso "
    "waar/onwaar benar/salah doğru/yanlış prawda/fałsz верно/неверно đúng/sai"
)
# A line is asked about several times in a row, and lines such as "Answer: B" keep coming.
_remembered = lru_cache(maxsize=64)


class Number(NamedTuple):
    value: int | None  # None for a bare "Question:"
    end: int  # where the question's text starts
    worded: bool  # as in "Question 3", which no list inside a question would say


@_remembered
def number_of(text: str) -> Number | None:
    found = _NUMBERED.match(text)
    if not found:
        return None
    digits = found["named"] or found["bare"]
    return Number(int(digits) if digits else None, found.end(), worded=not found["bare"])


@_remembered
def answer_of(text: str) -> str | None:
    """What an answer line gives, which may be nothing. None for any other line."""
    if text.startswith("^ "):  # trivia collections
        return text[2:]
    found = _ANSWER_LINE.fullmatch(text.strip())
    if not found or not _TELLING.search(found["label"]):
        return None
    value, joint = found["value"], found["joint"].strip()
    if text.lstrip()[0] in "([" and value[-1:] in ")]":
        value = value[:-1]
    if joint[-1:] in (":", "=", "：") or joint == ":-" or _SHORT_VALUE.fullmatch(value):
        return value
    # "The answer is blowing in the wind. Who sang it?" is a question.
    return value if joint and not value.endswith(("?", ":")) and "__" not in value else None


def says_right(text: str) -> bool:
    """Whether these words, in brackets after an option, call it the right one."""
    if text.casefold() in ("right", "solution", "sol", "key", "clave"):
        return False  # as in "Ventricle (right)" and "NaCl (solution)"
    return answer_of(text) == ""


@_remembered
def explanation_of(text: str) -> str | None:
    found = _EXPLANATION.fullmatch(text.strip())
    return found[1] if found else None


def details_of(text: str) -> dict[str, str]:
    """`PTS: 1  DIF: Easy` by name, in lower case. Empty for any other line."""
    if _POINTS.fullmatch(text):
        return {"points": text}
    if not _DETAIL.match(text := text.strip()) or text.endswith("?"):
        return {}
    _, *parts = _DETAIL.split(text)
    return {n.lower(): value.strip() for n, value in zip(parts[::2], parts[1::2], strict=True)}


def split_details(answer: str) -> tuple[str, dict[str, str]]:
    """ExamView puts its details on the answer's line."""
    found = _CAPITAL_DETAIL.search(" " + answer)
    if not found:
        return answer, {}
    return answer[: found.start()].strip(), details_of(answer[found.start() :])


def heads_questions(text: str) -> bool:
    return len(text) > 2 and bool(re.fullmatch(f"{_QUESTION}[sn]?", text, re.I))


def heads_options(text: str) -> bool:
    return bool(_OPTIONS_HEADING.fullmatch(text.strip()))


def true_or_false(answer: str) -> tuple[tuple[str, str], int] | None:
    """The two options in the answer's own language, and the key."""
    word = answer.lower().strip(" .()")
    word = {"t": "true", "f": "false"}.get(word, word)
    for true, false in (pair.split("/") for pair in _TRUTHS.split()):
        if word in (true, false):
            return (true.capitalize(), false.capitalize()), 1 if word == true else 2
    return None
