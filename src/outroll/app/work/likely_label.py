"""Which column is likely the one to predict, and which of its answers is yes."""

import re
import unicodedata

from outroll.app.work.preview import Column, Preview
from outroll.messages.errors import InputError
from outroll.tables.cells.categories import category_key
from outroll.tables.labels.labels import NO_WORDS, YES_WORDS, choose_classes
from outroll.tables.labels.treatment import marks_control_group
from outroll.tables.names import looks_like_id, name_key
from outroll.tables.scores.exports import is_predicted_label

# All of these are without accents, and in lower case.
_NAMED_LIKE_OUTCOME = re.compile(
    r"^(y|class|bad)$|label|target|outcome|truth|actual|churn|buyer|bought|purchas|respon|"
    r"surviv|attrition|fraud|convert|clicked|^won$|^default|cancel|disease|diagnos|cancer|death|"
    r"^buys?$|^deposit$|subscribed|result|"
    # German, Dutch and the Nordic languages
    r"kauf(t|er)?(?![a-z])|kundig(t|ung)|abgewand|abwander|ergebnis|^ziel|^klasse$|ausfall|"
    r"ausgefallen|betrug|uberleb|verstorben|erkrankt|reagiert|^(ge)?antwort|^abschluss|gekocht|"
    r"^koper|opgezegd|uitkomst|^doel|overleden|^kopt|kjopt|kobt|utfall|"
    # French, Spanish, Portuguese and Italian
    r"achat|achet|resili|desabon|^cible|^cla(ss|s)e$|defaut|deces|decede|survecu|malad|repon|"
    r"souscri|compr(a|o|ou)\b|comprad|comprat|abandon|^baja|objetivo|^alvo|impago|inadimpl|"
    r"sobreviv|fallec|obito|respuesta|resposta|acquist|abbandon|disdett|^esito|risultat|rispost|"
    r"sopravviss|"
    # Polish, Czech, Turkish, Russian, Chinese and Japanese
    r"kupil|zakup|wynik|rezygn|koupil|vysledek|satin|sonuc|hedef|купил|покупк|отток|результат|"
    r"исход|дефолт|购买|購買|購入|流失|解約|违约|结果|結果|标签|目标"
)
_NAMED_LIKE_SEX = re.compile(
    r"^(sex[eo]?|gender|geschlecht|geslacht|genero|genere|genre|sesso|plec|kon|пол|性别|性別)$"
)
_SEXES = (
    {"m", "f"},
    {"m", "w"},
    {"male", "female"},
    {"mannlich", "weiblich"},
    {"herr", "frau"},
    {"homme", "femme"},
    {"hombre", "mujer"},
    {"masculino", "femenino"},
    {"masculino", "feminino"},
)
# Beside those that the library knows. They are only proposed, and the run is told which is yes.
_YES_AND_NO = [
    pair.split("/")
    for pair in re.findall(
        r"\S+",
        "j/n ja/nee ja/nej ja/nei oui/non si/no sim/nao vrai/faux verdadero/falso "
        "verdadeiro/falso vero/falso waar/onwaar tak/nie ano/ne da/ne da/nu igen/nem kylla/ei "
        "evet/hayır да/нет так/ні ναι/οχι 是/否 はい/いいえ positiv/negativ positif/negatif "
        "positivo/negativo",
    )
]
_YES = YES_WORDS | {yes for yes, _ in _YES_AND_NO}
_NO = NO_WORDS | {no for _, no in _YES_AND_NO}


def likely_label(preview: Preview) -> str | None:
    names = [name for name in preview.columns if not looks_like_id(name)] or [""]

    def likelihood(column: Column) -> int:
        name, answers = _plain(name_key(column.name)), _answers(column)
        return (
            5 * bool(_NAMED_LIKE_OUTCOME.search(name))
            + 3 * (column.name == names[-1])
            + (column.name == names[0])
            + 2 * (column.distinct == 2)
            + 2 * (usual_yes(column) is not None)
            - 5 * bool(_NAMED_LIKE_SEX.search(name) or set(answers) in _SEXES)
            - 10 * is_predicted_label(column.name)
            - 10 * marks_control_group(column.name, list(column.answers))
        )

    # A sorted table may show one answer alone in its first rows, and a blank may be the other.
    candidates = [
        column
        for column in preview.columns.values()
        if column.distinct == 2 or (column.distinct == 1 and _answers(column).keys() & (_YES | _NO))
    ]
    return max(reversed(candidates), key=likelihood).name if candidates else None


def usual_yes(column: Column) -> str | None:
    answers = _answers(column)
    if column.distinct == 1:
        # A lone letter may stand for anything, unless the library knows it.
        known = (key for key in answers if key in YES_WORDS or (key in _YES and len(key) > 1))
        return answers.get(next(known, ""))
    try:
        return choose_classes(column.answers, None, column.name).positive
    except InputError:
        return next((answers[yes] for yes, no in _YES_AND_NO if answers.keys() == {yes, no}), None)


def _answers(column: Column) -> dict[str, str]:
    return {_plain(category_key(answer)): answer for answer in column.answers}


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFD", text.casefold().replace("ł", "l").replace("ø", "o"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
