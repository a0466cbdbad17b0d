import pytest

from graphmem.recall.terms import terms
from tests.recall.building import parts_of, search


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("paintings", "She painted"),
        ("buy", "I bought it"),
        ("Lodz cafe", "Café in Łódź"),
        ("Maya", "Maya’s"),
        ("zx8", "ＺＸ８"),
        ("钥匙", "仓库的钥匙在蓝色抽屉里。"),
        ("猫", "我的猫叫小白"),
        ("python", "用Python写"),
        ("コーヒー", "毎朝コーヒーを飲む"),
        ("서울", "서울에서"),
        ("किताब", "यह किताब है"),
    ],
)
def test_a_querys_terms_are_among_those_of_the_text(query, text):
    assert terms(query)
    assert set(terms(query)) <= set(terms(text))


def test_languages_with_short_names_stay_apart():
    assert terms("the C, C++, C# and Go") == ["c", "c++", "c#", "go"]


@pytest.mark.parametrize(
    "particle", ["", "은", "이", "을", "에서", "에서는", "으로", "까지만", "들도", "이에요"]
)
def test_a_korean_noun_of_one_syllable_is_found_whatever_particle_follows(particle):
    others = ["내일 비가 온다고 한다.", "버스는 아홉 시에 떠난다."]
    for query, text in (
        (f"책{particle}", "책 두 권 빌렸다."),
        ("책", f"책{particle} 좋다."),
        (f"책{particle}", "책의 표지"),
    ):
        best = search(parts_of(*others, text), query, english_embedder=True)[0]
        assert (best.version, best.relevant) == (2, True), (query, text)


def test_the_first_syllable_of_a_longer_korean_word_is_no_term():
    assert "책" not in terms("책상은 책임이")


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("مِفْتَاحٌ", "مفتاح"),
        ("مفـــتاح", "مفتاح"),
        ("أحمد إبراهيم آمال", "احمد ابراهيم امال"),
        ("ٱلرَّحْمَٰن", "الرحمن"),
        ("مستشفى", "مستشفي"),
        ("مدرسة", "مدرسه"),
        ("کیف", "كيف"),
        ("٤٥٦", "456"),
        ("שָׁלוֹם", "שלום"),
        ("בְּרֵאשִׁ֖ית", "בראשית"),
    ],
)
def test_optional_marks_of_arabic_and_hebrew_make_no_difference(marked, plain):
    assert terms(marked) == terms(plain)
    assert len(terms(marked)) == len(plain.split())


def test_an_arabic_name_with_vowel_marks_is_a_relevant_match():
    parts = parts_of("القطار يغادر صباحا.", "فَاطِمَة تدرس الطب.", "الطقس بارد اليوم.")
    best = search(parts, "فاطمة", english_embedder=True)[0]
    assert (best.version, best.relevant) == (1, True)
