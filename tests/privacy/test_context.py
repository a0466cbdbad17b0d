"""What the screen makes of a value by its name, or by the words around it."""

import json

import pytest

from benchmarks.privacy import Item, read_items, redactions
from graphmem.errors import PrivacyError
from graphmem.privacy import fixed_key, policy_for, screen, screen_data

USER = policy_for(True, {})
RANDOM = "q7Wm2Xc9Rb4Tn6Yv1Zk8"
HEX = "0cc175b9c0f1b6a831c399e269772661"
# Labelled items that the screen gets wrong. docs/privacy.md names their kinds.
KNOWN_ERRORS = {
    "use «Lm3Nx7Vb2Kc9Jd4Hf6Gs1Ap5» to get in",
    "NI number «JG 10 37 59 A»",
    '{"passport_number": "«C01X00T47»"}',
    "write to «sam at example dot com»",
    "Flat 4, «27 Holly Grove», London",
    "«Rose Cottage, Church Lane», Little Snoring",
    "see the password FAQ#3",
    "mobile 1920 1080",
    "flight 212-736-5000 isn't a thing, case number 415-555-2671 is",
    "layers of 512-256-1024 units",
}


def test_the_tuning_set_is_screened_as_labelled():
    assert {item.marked for item in read_items("tuning") if item.is_wrong()} == KNOWN_ERRORS


def test_the_benchmark_counts_a_value_that_is_half_left_as_missed():
    assert not Item("secret", "password: «abc123»").is_wrong()
    assert Item("secret", "password is «abc123 horse»").is_wrong()
    assert list(redactions("a@example.com or 555-0142.")) == [
        ("email", "a@example.com"),
        ("phone", "555-0142"),
    ]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("s3_key", f"{HEX}/{RANDOM}"),
        ("cacheKey", HEX),
        ("stripe_idempotency_key", RANDOM),
        ("issue_key", "WAREHOUSE-1048576"),
        ("report_key", f"reports/{HEX}.csv"),
        ("invoice_key", "6f1c2a9e-4b7d-4c3a-9e58-2d7b1a0c9f64"),
        ("boarding_pass", "zone3"),
        ("BOARDING_PASS", "SK4411"),
        ("pool_pass", "summer"),
        ("nextPageToken", RANDOM),
    ],
)
def test_an_ordinary_field_is_kept_in_metadata_and_in_text(name, value):
    assert screen_data({name: value}, policy_for(True, {"secret": "refuse"})) == ({name: value}, ())
    assert screen(json.dumps({name: value}), USER).redacted == ()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("s3_secret_key", "short"),
        ("s3_access_key", RANDOM),
        ("vendor_key", HEX),
        ("redis_key", f"abc/{RANDOM}{RANDOM}="),
        ("VENDOR_KEY", "6f1c2a9e-4b7d-4c3a-9e58-2d7b1a0c9f64"),
        ("client_key", "6f1c2a9e-4b7d-4c3a-9e58-2d7b1a0c9f64"),
        ("vendor_key", "xkwtrbnam4zpolicvuda"),
        ("db_pass", "summer"),
        ("PGPASSWORD", "summer"),
        ("user[password]", "summer"),
        ("remember_password", "summer"),
        ("reset_token", RANDOM),
        ("githubtoken", RANDOM),
    ],
)
def test_a_credential_field_is_redacted(name, value):
    assert screen_data({name: value}, USER) == ({name: "[redacted secret]"}, ("secret",))


@pytest.mark.parametrize(
    "text",
    [
        "Please book a taxi for 12 Oak Street",
        "I saw Tom on 12 Oak Street",
        "My favourite neighbour has 12 Oak Street",
        "Read this back to me: 12 Oak St",
        "The film was great. 12 Oak Street is next.",
        "The shop on 5 June Street",
        "Stellplatz 4, 10115 Berlin",
        "上海市光电路88号",
        "电话13812345600元旦前打",
        "I changed my password, and the password is 1999-12-31",
        "Watch out: ann@163.com",
    ],
)
def test_a_nearby_ordinary_word_does_not_hide_a_real_value(text):
    assert screen(text, USER).redacted


@pytest.mark.parametrize(
    "text",
    [
        "3 new street lights, up to 5 more road trips",
        "他家在市中心买了2栋别墅",
        "docker run mysql -p3306:3306",
    ],
)
def test_a_phrase_alone_makes_no_find(text):
    assert screen(text, USER).text == text


@pytest.mark.parametrize(
    ("key", "stored"),
    [
        ("film:21 Jump Street", "film:[redacted address 69c457e0545c]"),
        ("Sitzplatz 14", "[redacted address 95a9bb7adfeb]"),
        ("actions/checkout@v4.main", "actions/[redacted email 9fb86671d264]"),
        ("call on 25 12 2026", "call on [redacted phone ea97e65aa143]"),
        ("password 2024-03-05", "password [redacted secret 835e15ce2629]"),
        ("s3_key=uploads/2024/report.pdf", "s3_key=[redacted secret c94d1209839d]"),
        ("trace id 4539148803436467", "trace id [redacted card e9f570f44ab8]"),
        ("passport 05.04.2031", "passport [redacted national_id 65704e7a5a06]"),
        ("pw: tiger2019", "pw: tiger2019"),
        ("Jo 07911 123456", "Jo 07911 123456"),
    ],
)
def test_a_key_is_screened_as_it_always_was(key, stored):
    assert fixed_key(key, USER).text == stored


async def test_two_films_are_two_memories_and_a_film_in_a_key_still_corrects(embedded, user):
    films = [f"The best film is {title}" for title in ("13 Harbour Lane", "31 Hill Street")]
    assert [saved.text for saved in await embedded.add_many(films, scope=user)] == films
    first = await embedded.add("Seen once", scope=user, key="film:13 Harbour Lane")
    second = await embedded.add("Seen twice", scope=user, key="film:13 Harbour Lane")
    assert (second.id, second.outcome) == (first.id, "updated")


def test_a_redacted_name_does_not_make_its_value_a_secret():
    once, _ = screen_data({"password=abc123": RANDOM}, USER)
    assert screen_data(once, USER) == ({"password=[redacted secret]": RANDOM}, ())


def test_a_long_chain_of_glued_values_is_refused_and_a_spaced_one_is_screened():
    assert screen("+442079460958-" * 3, USER).text == "[redacted phone]-" * 3
    assert screen("+442079460958 " * 200, USER).text == "[redacted phone] " * 200
    with pytest.raises(PrivacyError, match="Put spaces between them"):
        screen("+442079460958-" * 200, USER)
