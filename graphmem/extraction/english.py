"""Small English word lists: enough grammar to tell names and things from the words between them."""

from __future__ import annotations

from graphmem.extraction.text import word_set

DETERMINERS = word_set(
    "a an the my your his her its our their this these those some any each every another no"
)
PREPOSITIONS = word_set(
    """about above across after against along among around as at before behind below beside between beyond
    by during for from in inside into near of off on onto out outside over per since through to toward
    towards under until up upon via with within without"""
)
LINKING_VERBS = word_set("am is are was were be been being has have had having")

STOP_WORDS = (
    DETERMINERS
    | PREPOSITIONS
    | LINKING_VERBS
    | word_set(
        """i me mine myself we us ours ourselves you yours yourself he him himself she hers herself it itself
        they them theirs themselves that there here what which who whom whose when where why how do does did
        doing done can could shall should will would might must and or but nor so yet if then than because
        while though although whether not also too very just only both either neither all such own other
        more most much many few again once ever down s t d ll m re ve don doesn didn isn aren wasn weren hasn
        haven hadn wouldn couldn shouldn cannot"""
    )
)

# Words that name nothing: greetings, praise, adverbs and nouns as general as "thing".
VAGUE_WORDS = word_set(
    """hey hi hello bye goodbye thanks thank please sorry congrats congratulations wow oh ah aw aww awww ooh
    oof whoa woah woohoo yay yeah yep yup yes nope ok okay haha hmm lol omg btw cheers dear sure well anyway
    good great nice cool awesome amazing wonderful fantastic lovely beautiful gorgeous cute fun glad happy
    proud excited exciting interesting incredible important special super tough hard easy bad best better
    big little real true right wrong able ready lucky grateful thankful inspiring positive perfect worth
    always never often sometimes usually maybe perhaps still even already almost soon now later earlier ago
    away back together however therefore thus instead rather quite pretty kinda gonna wanna gotta else
    despite unless like unlike plus etc may one ones two three four five several various same different
    first second last next new less least enough whole thing things stuff something anything nothing
    everything someone anyone everyone nobody somebody everybody others lot lots bit way ways kind sort
    time times day days week weeks month months year years today tonight tomorrow yesterday people part
    whatever whenever wherever somewhere anywhere forward ahead far long throughout according luck"""
)

# "base form, then its irregular forms", so that a question's "buy" finds a memory's "bought".
_IRREGULAR = """become became|begin began begun|break broke broken|bring brought|build built|buy bought
    |catch caught|choose chose chosen|come came|draw drew drawn|drink drank drunk|drive drove driven
    |eat ate eaten|fall fell fallen|feed fed|feel felt|fight fought|find found|fly flew flown
    |forget forgot forgotten|get got gotten|give gave given|go went gone goes|grow grew grown|hear heard
    |hide hid hidden|hold held|keep kept|know knew known|lead led|learn learnt|leave left|lend lent
    |lose lost|make made|mean meant|meet met|pay paid|ride rode ridden|run ran|say said|see saw seen
    |seek sought|sell sold|send sent|shoot shot|show shown|sing sang sung|sit sat|sleep slept
    |speak spoke spoken|spend spent|stand stood|steal stole stolen|swim swam swum|take took taken
    |teach taught|tell told|think thought|throw threw thrown|understand understood|wake woke woken
    |wear wore worn|win won|write wrote written"""
_VERB_FORMS = {form: forms[0] for forms in map(str.split, _IRREGULAR.split("|")) for form in forms[1:]}
BASE_FORMS = _VERB_FORMS | {"children": "child", "men": "man", "women": "woman", "feet": "foot"}

_REGULAR_VERBS = """accept add admire adopt agree allow appear apply appreciate approve arrive ask attend
    avoid bake believe belong bet borrow call cancel carry celebrate change check close collect compose
    connect consider consist contain continue cook cover create cut decide deliver depend deploy describe
    develop die direct discover discuss dislike employ end enjoy expect expire explain explore feature finish
    fix flow follow graduate guess handle happen hate help hire hit hope host imagine improve include inspire
    install introduce invite involve join launch let lie like listen live look love maintain manage marry
    mention mentor miss move need offer open operate order organise organize own paint pick plan play prefer
    prepare produce promise provide publish put reach read receive recommend refer release remain remember
    remind rent repair replace report represent require return review save seem serve set share sound star
    start stay stop store study suggest supply support switch talk travel try turn use visit volunteer wait
    walk want watch wish work"""


def _inflections(verb: str) -> tuple[str, ...]:
    root = verb.removesuffix("e")
    third = verb[:-1] + "ies" if verb.endswith("y") else root + "es"
    return verb, verb + "s", third, root + "ing", verb + "ing", verb + verb[-1] + "ing", root + "ed"


VERBS = frozenset(
    form for verb in {*_REGULAR_VERBS.split(), *_VERB_FORMS.values()} for form in _inflections(verb)
) | {*_VERB_FORMS, "born"}

# Lower-case words that may stand inside a name.
NAME_JOINERS = word_set(
    "of the de del della der des di da du dos do la le von van den bin ibn al el y upon &"
)
HONORIFICS = word_set(
    """mr mrs ms miss dr doctor prof professor sir dame lady lord president senator governor king queen
    prince princess captain aunt uncle"""
)
ABBREVIATIONS = word_set("mr mrs ms dr prof st mt ft jr sr gen lt col rev vs")
ORGANISATION_WORDS = word_set(
    """inc ltd llc plc gmbh corp corporation company co group bank university college school academy institute
    association society foundation council committee party ministry department agency authority club team fc
    league union records studios pictures press labs systems technologies software airlines airways hospital
    clinic museum church army navy orchestra band industries logistics partners enterprises holdings motors"""
)
PLACE_WORDS = word_set(
    """city town village county province state states district region kingdom republic island islands river
    lake sea ocean bay gulf mount mountain mountains valley canyon desert forest park beach coast street road
    avenue square bridge harbour harbor airport station hall township"""
)
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
