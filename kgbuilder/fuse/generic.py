"""Names that describe a thing without naming it: "mayor", 连长, "Foreign Ministry"."""

import re

from kgbuilder.normalize.names import find_country, fold, is_han, markers, word_set

_MODIFIERS = word_set(
    """
    of the and for in at to national federal central state general supreme high royal public foreign
    interior home affairs defense defence finance justice health education culture labour labor trade
    industry economy economic agriculture transport environment energy war army navy air force police
    security science sciences arts history natural research city county district provincial regional
    municipal constitutional
    """
)
_TITLES = _MODIFIERS | word_set(
    """
    acting adviser advisor admiral ambassador archbishop assistant associate attorney bishop board brigadier
    captain cardinal ceo cfo chair chairman chairperson chairwoman chancellor chief coach colonel commander
    commanding commissioner consul corporal councillor cto dean deputy director editor emeritus emperor
    empress engineer executive fellow field financial governor head honorary inspector judge junior king
    leader lecturer lieutenant major manager managing marshal mayor member minister officer operating
    opposition parliament partner premier president prime prince princess principal professor queen rear
    rector representative secretary senator senior sergeant speaker staff technology treasurer under vice
    visiting mathematics physics chemistry law medicine philosophy economics
    """
)
_BODIES = _MODIFIERS | word_set(
    """
    academy agency archives assembly association bank board bureau cabinet chamber christian college
    commission committee communist company congress conservative conservatives council court democratic
    democrats department forces gallery government green greens guard house institute liberal liberals
    library ministry museum office parliament party peoples representatives republican republicans school
    senate service social socialist socialists society union university workers
    """
)
_ORGANS = _BODIES - word_set(
    "academy bank college company gallery institute library museum school society university"
)
_FEATURES = word_set(
    "bay channel desert gulf lake mount mountains ocean peninsula range river sea strait valley"
)
_HAN_TITLE = re.compile(
    "(?:副|代理?|常务|名誉|荣誉|执行|首席|高级|候补|兼职|客座|第.|总|大|左|右|中央|政治|党委|支部|董事|参谋|秘书|委员"
    "|司令|主任|主席|书记|经理|教授|讲师|研究|工程|编辑|主编|顾问|助理|政委|指导|理事|干事|代表|大使|教务|技术|财务|教练"
    "|知府|知县|知州|巡抚|总督|提督|总兵|尚书|侍郎|郎中|御史|刺史|太守|县令|将军|都督|宰相|丞相|学士|编修|主事|大臣|皇帝"
    "|庶吉士|按察使|布政使|同知|通判|直隶州|内阁|员外郎|[吏户礼兵刑工]部|[博硕]士生?|导师"
    "|[上中少][将校尉]|元帅|[班排连营团旅师军队县市省区乡镇村州局处科厅部司所院校厂会社馆系组站行]|[长员官理统裁监事])+"
)


def is_bare_title(name: str) -> bool:
    """Whether a position does not say whose it is, so that strangers may each have held one."""
    folded = fold(name)
    if is_han(folded):
        return len(folded) <= 2 or _HAN_TITLE.fullmatch(folded) is not None
    words = folded.split()
    plain = all(word in _TITLES or markers(word) for word in words)
    return plain or len(words) == 1 or (name[1:].islower() and "of" not in words)


def is_generic_body(key: str) -> bool:
    """Whether every country may have an organisation of this name."""
    return _BODIES.issuperset(key.split())


def is_natural_feature(key: str) -> bool:
    return not _FEATURES.isdisjoint(key.split()) or key.endswith(tuple("江河湖海洋山湾"))


def national_body(words: list[str]) -> tuple[str, list[str]] | None:
    """The state and the generic words of a name such as "French Senate" or "Senate of France"."""
    if not words or (words[0] not in _BODIES and words[-1] not in _BODIES):
        return None
    for cut in range(1, len(words)):
        for place, body in ((words[:cut], words[cut:]), (words[cut:], words[:cut])):
            country = find_country(" ".join(place))
            # Only organs of state and parties: the American University is no "University of America".
            if country and country.state == country.key and _ORGANS.issuperset(body):
                return country.key, body
    return None
