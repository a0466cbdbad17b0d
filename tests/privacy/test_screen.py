import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphmem.errors import InvalidInputError, PrivacyError
from graphmem.privacy import CATEGORIES, policy_for, screen, screen_data, screen_key

USER = policy_for(True, {})
SHARED = policy_for(False, {})
# Put together here, so that no scanner takes this file for a leak.
FILLER = "a1B2c3D4e5F6g7H8i9J0"
PEM = "-----BEGIN RSA " + f"PRIVATE KEY-----\n{FILLER * 3}\n{FILLER}=="

# The value to be redacted stands between « and ».
CAUGHT = {
    "secret": [
        f"Use «sk-proj-{FILLER * 2}» for the demo.",
        f"Use «sk-ant-api03-{FILLER}-{FILLER}».",
        f"密钥是«sk-{FILLER}»请保密",
        f"«ghp_{FILLER}{FILLER[:16]}»",
        "id «AKIA" + "IOSFODNN7EXAMPLE».",
        f"«eyJ{FILLER}.eyJ{FILLER}.{FILLER}»",
        f"Before «{PEM}\n-----END RSA PRIVATE KEY-----» after",
        f"«{PEM}»\nThat was all I copied.",
        "postgresql://app:«s3cr@t»@db.example.com/main",
        "redis://:«hunter2»@localhost:6379",
        f"Authorization: Bearer «{FILLER}»",
        f"AWS_SECRET_ACCESS_KEY=«{FILLER}/{FILLER}»",
        f"AccountName=files;AccountKey=«{FILLER}==»;EndpointSuffix=example.net",
        f"API_KEY=«{FILLER * 30}» next",
        f"My API key is «{FILLER}».",
        "My password is «hunter2», sadly.",
        "The password for the router is «Tr0ub4dor&3».",
        "Password: «swordfish»",
        '{"password": "«correct horse»"}',
        "我的密码是«abc12345»，别忘了",
    ],
    "card": [
        "Pay with «4111 1111 1111 1111» «12/27».",
        "Pay with «4111 1111 1111 1111» «123»",
        "In 2024 «5555-5555-5555-4444» expired.",
        "Amex «3782 822463 10005»",
        "«4242424242424242»",
        "card-«4242424242424242»",
        "卡号«6212345678901232»已挂失",
        "«４１１１ １１１１ １１１１ １１１１»",
        "«4111\u00a01111\u00a01111\u00a01111»",
    ],
    "national_id": [
        "Mine is «536-22-8741».",
        "SSN «536228741»",
        "My social security number is «078-05-1120».",
        "ITIN «912-70-1234»",
        "他是«11010519491231002X»的持有人",
        "身份证号：«110101199003071234»。",
        "Passport number: «E12345678»",
    ],
    "email": [
        "Write to «sam.o'neil+news@mail.example.co.uk».",
        "邮箱是«13812345678@example.com»谢谢",
        "<«josé@example.es»>",
    ],
    "phone": [
        "It is «(415) 555-2671».",
        "«415-555-2671 x12»",
        "«212.736.5000»",
        "«212 736 5000»",
        "«1-800-555-0199»",
        "«555-123-4567»",
        "Try «555-0142» after six.",
        "Call me at «4155552671».",
        "My phone number is «07911 123456».",
        "«+1 (415) 555-2671»",
        "«+14155552671»",
        "«+44 20 7946 0958» 24 hours a day",
        "«+33 6 12 34 56 78»",
        "有事打«13812345678»找我",
        "«138-1234-5678»",
        "«+86 138 1234 5678»",
        "办公室«010-65529988»。",
        "手机１号：«１３８１２３４５６７８»",
    ],
    "address": [
        "I live at «742 Evergreen Terrace» in Springfield.",
        "Ship to «1600 Pennsylvania Avenue NW, Washington, DC 20500».",
        "«221B Baker Street, Flat 2»",
        "We are at «12 Maple Court».",
        "«350 W. 42nd St. Apt 4B»",
        "i live at «42 elm street» now",
        "«PO Box 1234»",
        "Ich wohne in der «Hauptstraße 5».",
        "«12 rue de la Paix»",
        "我住在«北京市朝阳区建国路88号3号楼502室»，欢迎来玩",
    ],
}
SURVIVES = [
    "The Heron ferry's gate code is 7194.",
    "Order 1234567890123456, order #4111111111111111 and order 112-4567890-1234567 shipped.",
    "Order number 4155552671, invoice 415-555-2671, part 536-22-8741, 订单号13812345678",
    "On 2024-03-15 at 10:30:00, 15.03.2024, 20240315103000, 1710498600 and 1710498600000.",
    "Call me on 2024-03-15, or call on 15.03.2024.",
    "Port is 8080; ports 8080 8081 8082 8083; version 10.15.7, 120.0.6099.1099 and v1.2.3+20240315.",
    "Reach it at 192.168.100.200:5432 or 2001:db8::8a2e:370:7334.",
    "ISBN 978-0-306-40615-7, 0-306-40615-2, 9780306406157.",
    "550e8400-e29b-41d4-a716-446655440000 and 12345678-1234-1234-1234-123456789012",
    "Commit 9fceb02d0ae598e95dc970b74767f19372d61af8, or 4155552.",
    "At +37.774929 -122.419416, or 48.8566, 2.3522; pi is 3.4111111111111111.",
    "He reigned 1914–1918 and 1939-1945; see 2001 2002 2003 2004.",
    "It cost $1,234,567,890, up +12 000 000.",
    "In 1969 Abbey Road came out, before the 1973 Supreme Court ruling.",
    "It is a 5 minute drive, and I moved to 3 miles down the road.",
    "The password is wrong. Password reset takes a day. Her secret is patience.",
    "api_key=os.environ['API_KEY'], password=$DB_PASSWORD, max_tokens=4096, token: <your token>",
    "Install sk-learn-compatible-estimators and react@18.2.0; see logo@2x.png.",
    "git clone git@example.com:team/repo.git",
    "沿着这条路坐地铁2号线，仓库的钥匙在蓝色抽屉里。",
]
EXAMPLES = [(category, text) for category, texts in CAUGHT.items() for text in texts]


def unmarked(text):
    return text.replace("«", "").replace("»", "")


@pytest.mark.parametrize(("category", "text"), EXAMPLES, ids=lambda value: ascii(value[:30]))
def test_the_value_is_redacted_and_the_rest_is_kept(category, text):
    result = screen(unmarked(text), USER)
    assert result.text == re.sub("«[^»]*»", f"[redacted {category}]", text)
    assert result.redacted == (category,)


@pytest.mark.parametrize("text", SURVIVES)
def test_ordinary_numbers_and_words_survive(text):
    result = screen(text, USER)
    assert (result.text, result.redacted) == (text, ())


def test_a_shared_scope_keeps_contact_details_but_no_card():
    result = screen("help@example.com, 415-555-2671, 1 Main Street, 4111111111111111", SHARED)
    assert result.text == "help@example.com, 415-555-2671, 1 Main Street, [redacted card]"


@pytest.mark.parametrize("category", CATEGORIES)
def test_a_scope_can_keep_or_refuse_each_category(category):
    text = unmarked(CAUGHT[category][0])
    assert screen(text, policy_for(True, {category: "keep"})).text == text
    with pytest.raises(PrivacyError, match=category) as refusal:
        screen(text, policy_for(True, {category: "refuse"}))
    assert not any(character.isdigit() or character == "@" for character in str(refusal.value))


@pytest.mark.parametrize("chosen", [{"emails": "keep"}, {"email": "hide"}, "refuse"])
def test_a_mistyped_policy_is_an_error(chosen):
    with pytest.raises(InvalidInputError):
        policy_for(True, chosen)


def test_keys_stay_distinct_and_stable():
    first, second = (screen_key(f"contact:{name}@example.com", USER) for name in "ab")
    assert first.text != second.text
    assert "example" not in first.text and first.redacted == ("email",)
    assert screen_key("contact:a@example.com", USER) == first
    assert screen_key(first.text, USER).text == first.text
    assert screen_key("diet", USER).text == "diet"


def test_metadata_is_screened_at_every_depth():
    data = {
        "a@example.com": 1,
        "b@example.com": 2,
        "login": {"dbPassword": "swordfish", "api_key": ["abc"], "token": "noun", "max_tokens": 4096},
        "paid": [4111111111111111, 12.5, True, None],
        "phone_number": 4155552671,
        "order_id": "4111111111111111",
    }
    screened, found = screen_data(data, USER)
    assert screened == {
        "[redacted email]": 1,
        "[redacted email] (2)": 2,
        "login": {
            "dbPassword": "[redacted secret]",
            "api_key": ["[redacted secret]"],
            "token": "noun",
            "max_tokens": 4096,
        },
        "paid": ["[redacted card]", 12.5, True, None],
        "phone_number": "[redacted phone]",
        "order_id": "4111111111111111",
    }
    assert found == ("secret", "card", "email", "phone")
    assert screen_data(screened, USER) == (screened, ())


def test_a_refused_field_is_refused_by_its_name():
    with pytest.raises(PrivacyError, match="secret"):
        screen_data({"password": "swordfish"}, policy_for(False, {"secret": "refuse"}))


PIECES = st.sampled_from([unmarked(text) for _, text in EXAMPLES] + SURVIVES) | st.text(
    " -.:@+1aZ\n[]", max_size=4
)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(PIECES, max_size=6).map("".join))
def test_screening_twice_changes_nothing(text):
    once = screen(text, USER).text
    again = screen(once, USER)
    assert (again.text, again.redacted) == (once, ())
