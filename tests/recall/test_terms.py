import pytest

from graphmem.recall.terms import mostly_non_english, terms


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
    "text",
    [
        "仓库的钥匙在蓝色抽屉里。",
        "Python 风格偏好：函数要短",
        "Ключ от склада лежит в синем ящике",
        "Der Schlüssel ist nicht im Lager",
        "La llave está en el cajón, pero no es la que buscas",
    ],
)
def test_foreign_prose_is_noticed(text):
    assert mostly_non_english([text, text, "One note is in English."])


@pytest.mark.parametrize(
    "text",
    ["ok", "José Álvarez, São Paulo", "Met 张伟 today", "for i in range(n): x[i] = y", "8080", "🙂", ""],
)
def test_names_code_and_short_english_raise_no_alarm(text):
    assert not mostly_non_english([text])
