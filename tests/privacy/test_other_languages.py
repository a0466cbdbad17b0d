import pytest

from graphmem import privacy

POLICY = privacy.policy_for(True, {})


@pytest.mark.parametrize(
    ("said", "secret"),
    [
        ("Мой пароль: Vesna!8821k", "Vesna!8821k"),
        ("пароль: Лето99", "Лето99"),
        ("пароль от почты — Xk29!abc", "Xk29!abc"),
        ("パスワードはSakura#2291です", "Sakura#2291"),
        ("제 비밀번호는 hana7788!입니다", "hana7788"),
        ("Minha senha do banco é Azul4471", "Azul4471"),
        ("Mijn wachtwoord is Tulp!9921", "Tulp!9921"),
        ("şifrem Deniz*4410", "Deniz*4410"),
    ],
)
def test_a_password_is_redacted_in_other_languages(said, secret):
    assert secret not in privacy.screen(said, POLICY).text


@pytest.mark.parametrize(
    "said",
    ["Я забыл пароль в 2024 году", "Пароль нужно менять каждые 90 дней", "銀行のパスワードを変えました。"],
)
def test_talk_about_a_password_is_kept(said):
    assert privacy.screen(said, POLICY).text == said
