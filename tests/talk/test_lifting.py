"""News of one health matter does not end another. The wordings are model-written."""

import pytest

from tests.talk.support import talk

LIVES = [
    (
        ["I can't take naproxen, I had a stomach bleed.", "Started iron tablets for my anaemia."],
        "Bloods are normal again so I'm off those pills.",
        "naproxen",
    ),
    (["我对猕猴桃过敏，嘴会肿。", "胃溃疡，医生让我先别吃辣。"], "复查好了！医生说不用忌口了", "猕猴桃"),
    (["我坚果过敏", "我有甲减，每天吃药"], "医生让我把咖啡戒了，已经停了两周", "坚果"),
    (["Soy alérgico a las gambas."], "El médico me ha dado el alta, ya puedo comer de todo.", "gambas"),
]


@pytest.mark.parametrize(("told", "news", "stands"), LIVES)
async def test_an_allergy_outlasts_news_of_something_else(embedded, user, told, news, stands):
    for month, said in enumerate([*told, news], 1):
        await embedded.remember(talk(said, "Noted.", at=f"2025-0{month}-01"), scope=user)
    assert any(each.standing and stands in each.text for each in await embedded.profile(user))
