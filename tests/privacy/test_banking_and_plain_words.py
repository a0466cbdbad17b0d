"""Bank details, and passwords that are ordinary words. The cases are model-written."""

import re

import pytest

from graphmem.privacy import policy_for, screen, screen_data

USER = policy_for(True, {})
CARD = "«4111 1111 1111 1111»"
CAUGHT = {
    "card": [
        "My IBAN is «DE89 3704 0044 0532 0130 00» and rent is due",
        "Send it to «GB82WEST12345698765432».",
        "iban «nl91 abna 0417 1643 00» ok",
        "«FR14 2004 1010 0505 0001 3M02 606» «NO93 8601 1117 947»",
        "账号«BE68-5390-0754-7034»谢谢",
        f"{CARD} exp «04/27» cvv «123»",
        f"{CARD}, «12/2027», «9876»",
        f"{CARD} «123» «12/27» Sam Lee",
        f"Card: {CARD}\nName: Sam Lee\nExpiry date: «March 2028»\nSecurity code: «321»",
        f"Expires «0427», number {CARD}, and the three digits on the back are «555»",
        f"卡号{CARD}，有效期«08/29»，安全码«246»",
        "The CVC for my Visa is «123».",
    ],
    "secret": [
        "My PIN is «4821».",
        "debit card pin «4821» dont tell",
        "The pin for the garage door is «482193»",
        "I changed my pin to «0042» today",
        "«4821» is my bank PIN",
        "SIM_PIN=«4821»",
        "Meine PIN ist «4821»",
        "我的PIN码是«4821»",
        "my password is «sunshine» ok",
        "The wifi password is «purple monkey dishwasher», tell the guests",
        "Her password for Netflix was «Buttercup» but she changed it",
        "I changed my email password to «marmalade» yesterday",
        "My password is «butterfly».",
        "our password is «noodles» btw",
        "the password's «letmein»",
        "wifi password: «pineapple» and the door is open",
    ],
}
KEPT = [
    "DE89 3704 0044 0532 0130 01 fails the check, and so does AB12 CDEF 3456 7890 1234.",
    "My Visa expires 04/27. The gate's security code is 7194.",
    "Pin 2024 releases, pin numpy to 1234, and wire pin 13 to the 4017 counter.",
    "A PIN is 4 digits. The spin is 1200 rpm. I forgot my PIN in 2019.",
    "The office is in Bengaluru, PIN 560001.",
    "My password is too short, and the password is stored in the vault.",
    "The password is saved in the browser. The password is part of the URL. The password is not set.",
    "The password is case sensitive. My password is something I always forget.",
    "If the password is incorrect, retry. A password is text. My password isn't working.",
    "The password is expired, so I reset my password to get in.",
    "Set the password to expire monthly. The password is hers.",
]


@pytest.mark.parametrize(("category", "text"), [(name, text) for name in CAUGHT for text in CAUGHT[name]])
def test_each_value_is_redacted_and_the_rest_is_kept(category, text):
    stored = screen(re.sub("[«»]", "", text), USER).text
    assert stored == re.sub("«.*?»", f"[redacted {category}]", text)
    assert screen(stored, USER).redacted == ()


@pytest.mark.parametrize("text", KEPT)
def test_what_only_looks_like_one_is_kept(text):
    assert screen(text, USER).text == text


def test_an_amount_or_a_day_after_a_card_is_kept():
    for rest in ("250 euros", "12/03/2027"):
        assert screen(f"4111 1111 1111 1111, {rest}", USER).text == f"[redacted card], {rest}"


def test_metadata_loses_them_by_their_names():
    data = {"cvv": 123, "cardExpiry": "04/27", "pin": "4821", "gpio_pin": 13}
    assert screen_data(data, USER)[0] == data | {
        "cvv": "[redacted card]",
        "cardExpiry": "[redacted card]",
        "pin": "[redacted secret]",
    }
