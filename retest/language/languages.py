"""Cues for languages other than English, whose own cues apply to every file."""

# Cyrillic letters are meant here.
# ruff: noqa: RUF001

import re
from typing import Literal

from msgspec import Struct

from retest.language import verbs
from retest.language.phrases import word_set


class Language(Struct, frozen=True):
    """Each field after the name is a pattern over lower-case text, compiled when first used."""

    name: str
    telltale: str = ""  # common in this language, and rare in its neighbours
    order: str = ""
    harm: str = ""
    condition: str = ""
    reason: str = ""

    def find(
        self, cue: Literal["order", "harm", "condition", "reason"], text: str
    ) -> re.Match[str] | None:
        pattern: str = getattr(self, cue)
        return re.search(pattern, text) if pattern else None


ENGLISH = Language("English")
UNKNOWN = Language("unknown")

# Japanese comes before Chinese, whose characters it shares.
LANGUAGES = (
    Language(
        "Japanese",
        telltale=r"[ぁ-ん]+",
        order=r"こと(?:。|$| ?\W)|ください|下さい|必ず|常に|絶対|禁止|べき|必須"
        r"|厳守|ないで|ならない|いけない|避け|必要があ|推奨"
        r"|(?:しない|使わない|使う|使用する|従う|書く|統一する?)(?:。|$)",
        harm=r"機密|秘密|認証情報|個人情報|パスワード|シークレット|本番|強制プッシュ",
        condition=r"自動生成|インストール|バージョン|失敗|エラーにな|ではなく",
        reason=r"ため[、。]|ので|理由",
    ),
    Language(
        "Chinese",
        telltale=r"[\u4e00-\u9fff]+",
        order=r"必[须須]|禁止|[严嚴]禁|不要|不得|不[允准]|[请請]|[务務]必|始[终終]|[总總]是|一律|避免|勿"
        r"|[应應][该該当當]|[优優]先|[确確]保|遵[循守]|保持|[统統]一|[尽盡]量|^使用|需要",
        harm=r"密[钥鑰码碼]|[凭憑][证證据]|敏感|生[产產][环環]境|[强強]制推送",
        condition=r"自[动動]生成|安[装裝]|版本|失[败敗]|[报報][错錯]|而不是|而非",
        reason=r"因[为為]|由[于於]|否[则則]|以免|原因",
    ),
    Language(
        "Korean",
        telltale=r"[가-힣]+",
        order=r"반드시|항상|절대|금지|필수|[세시]요|십시오|[해어아여]야"
        r"|말 것|[할을] 것|않는다|마라|준수"
        r"|(?:사용|작성|유지)(?:한다|합니다)?\.?$",
        harm=r"비밀|시크릿|자격 증명|민감|개인 ?정보|프로덕션|운영 (?:환경|db)|강제 푸시",
        condition=r"자동 생성|설치|버전|실패|대신",
        reason=r"때문|므로|이유",
    ),
    Language(
        "Russian",
        telltale=r"\b(?:и|что|это|если|только|или|всегда|никогда|[а-я]*[ыэ][а-я]*|[а-я]+йте)\b",
        order=r"\b(?:всегда|никогда|нельзя|запрещ|долж[ен]|обязательно|следует|необходимо|нужно)"
        r"|^(?:не )?[а-я]+(?:[аяуе]й|йте|ите|[аяие]ть)\b",
        harm=r"секрет|парол|уч[её]тны[ех] данн|продакш|\bпроде?\b",
        condition=r"генерир|установлен|верси|падает|вместо",
        reason=r"потому что|так как|поскольку|иначе",
    ),
    Language(
        "Spanish",
        telltale=r"\b(?:el|los|las|y|siempre|hay|deben?|sin|usa|cada|archivos?|\w+ción)\b",
        order=r"\b(?:siempre|nunca|jamás|deben?|debes|prohibido|obligatorio|hay que|asegúrate)\b"
        r"|^(?:no \w+|usa|utiliza|evita|ejecuta|mantén|sigue|escribe|prefiere|añade|\w+[aei]r)\b",
        harm=r"secretos?|credenciales|contraseñas?|claves? (?:de )?api|producción",
        condition=r"generad[oa]|instalad[oa]|versión|falla|en (?:lugar|vez) de",
        reason=r"\b(?:porque|ya que|de lo contrario|para evitar)\b",
    ),
    Language(
        "Portuguese",
        telltale=r"\b(?:não|uma?|com|em|os|ao|são|devem?|arquivos?|\w+ção|\w+ções)\b",
        order=r"\b(?:sempre|nunca|jamais|devem?|proibido|obrigatório|certifique-se)\b"
        r"|^(?:não \w+|use|utilize|evite|execute|rode|mantenha|siga|escreva|prefira|\w+[aei]r)\b",
        harm=r"segredos?|credenciais|senhas?|chaves? de api|produção",
        condition=r"gerad[oa]|instalad[oa]|versão|falha|em vez de",
        reason=r"\b(?:porque|pois|já que|caso contrário|para evitar)\b",
    ),
    Language(
        "French",
        telltale=r"\b(?:les|des|et|est|une|dans|pour|pas|avec|sur|toujours|avant|être)\b",
        order=r"\b(?:toujours|jamais|doit|doivent|il faut|interdit|obligatoire|ne pas)\b"
        r"|^(?:pas de|(?:ne |n')?\w+(?:ez|er|ir|ire))\b",
        harm=r"secrets?|identifiants|mots? de passe|clés? (?:d')?api|en production",
        condition=r"généré|installé|version|échoue|au lieu de|plutôt que",
        reason=r"\b(?:parce qu|car\b|sinon|puisqu|pour éviter)",
    ),
    Language(
        "German",
        telltale=r"\b(?:und|nicht|das|ist|mit|für|eine?n?|immer|niemals|wird|werden|vor|keine?)\b",
        order=r"\b(?:immer|stets|nie|niemals|muss|müssen|soll(?:te)?n?|darf|dürfen|verboten|bitte"
        r"|(?:verwende|(?:be)?nutze|vermeide|bevorzuge|schreibe|führe|halte|beachte)n?)\b|^keine?\b",
        harm=r"geheim|zugangsdaten|passw[oö]rt|produktions?|produktiv",
        condition=r"generiert|installiert|version|schlägt|statt\b",
        reason=r"\b(?:weil|denn|sonst|damit|da)\b",
    ),
)

_ENGLISH_WORDS = word_set("""
    the and with this that not from you your when never always must should it by or before after
    only all each which if its they language feature rule style setup structure overview library
""").union(verbs.ADVISING, verbs.ACTING, verbs.FINITE) - {"be", "do", "is", "was"}
_ENGLISH_AT_TIMES = re.compile(r"\b(?:to|for|of|is|in|on|[a-z]{2,20}(?:ing|ed|ly|ity))\b")
_SAMPLE = 20_000  # characters
_TELLING_SHARE = 0.08  # of a text's words
_WORD = re.compile(r"[^\W\d_]+")
_PATH_OR_ADDRESS = re.compile(r"(?<![!-~])[!-~]*\w[./@_]\w[!-~]*", re.ASCII)


def language_of(prose: str) -> Language:
    """The language whose cues to try beside the English ones. `prose` holds no code."""
    written = _WORD.findall(_PATH_OR_ADDRESS.sub(" ", prose[:_SAMPLE]))
    sample = " ".join(written).lower()
    words = sample.split()
    english = sum(
        word in _ENGLISH_WORDS or word.removesuffix("s") in _ENGLISH_WORDS for word in words
    )
    english += len(_ENGLISH_AT_TIMES.findall(sample)) // 2
    enough = max(_TELLING_SHARE * len(words), 1)
    if sample.isascii() and english >= 3 * enough:
        return ENGLISH
    counts = {each: len(re.findall(each.telltale, sample)) for each in LANGUAGES}
    japanese, likeliest = LANGUAGES[0], max(counts, key=counts.__getitem__)
    for language in (japanese, likeliest):
        if counts[language] >= max(enough, 1 + sample.isascii()):
            return language
    other_script = sum(min(word) > "\u036f" for word in words)
    too_short_to_tell = sample.isascii() and sum(map(str.islower, written)) < 8
    is_english = english >= (1 if sample.isascii() else 1.5) * enough or too_short_to_tell
    return ENGLISH if is_english and other_script < 2 * enough else UNKNOWN
