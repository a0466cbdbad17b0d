"""English words by what they do in a sentence. The open classes, such as nouns, are in `lexicon`."""

from __future__ import annotations

from graphmem.extraction import english as en
from graphmem.extraction.text import word_set

_CLASSES = {
    "filler": """hey hi hello bye goodbye thanks thx please pls plz sorry congrats congratulations wow oh ah
        aw aww awww ooh oof whoa woah woohoo yay yeah yea yep yup yes nope nah ok okay haha hahaha hmm lol
        lmao omg btw fyi tbh ngl imo idk ugh um uh cheers dear anyway anyways dude bro yo hiya phew wait
        etc""",
    "adverb": """also too very just only still even already almost soon now later earlier ago away back
        together however therefore thus instead rather quite pretty kinda else always often sometimes
        usually maybe perhaps again once ever here there then well anymore super nowadays somewhere anywhere
        forward ahead far plus abroad more most less least twice meanwhile right longer""",
    "number": """one two three four five six seven eight nine ten eleven twelve twenty thirty hundred thousand
        million first second third last next""",
    "determiner": """a an the this that these those some any each every another no all both several many much
        few other such either neither""",
    "possessive": "my your his her its our their",
    "pronoun": """i you he she it we they me him us them myself yourself himself herself itself ourselves
        themselves mine yours hers ours theirs something anything nothing everything someone anyone everyone
        nobody somebody everybody others none ones y'all ya""",
    "be": "am is are was were be been being",
    "have": "has have had having",
    "do": "do does did",
    "modal": "can could shall should will would might must may",
    "not": "not never",
    "conjunction": "and but or nor so yet &",
    "subordinator": """because although though while if unless when whenever where wherever which who whom
        whose whether than what whatever why how whereas""",
    "preposition": " ".join(en.PREPOSITIONS)
    + " down despite unlike except throughout till versus vs. including",
}
CLOSED = {word: tag for tag, words in _CLASSES.items() for word in words.split()}
"""The tag of each word that has just one use, or one by far the likeliest."""

VAGUE = en.VAGUE_WORDS | word_set(
    """photo photos pic pics picture pictures image images bunch couple group type types number amount
    variety range moment moments chance idea ideas point reason reasons fact case example examples side
    end start look looks sound sounds feel feeling feelings thought thoughts sense guy guys person man
    woman men women life world place places level step steps blast shot go try need needs help use front
    top middle rest means minute minutes hour hours morning evening afternoon night weekend weekends past
    future while ton tons total huge small fine fascinating unique amazed stunning impressive terrific
    excellent fabulous delicious sweet crazy stoked recent latest current specific particular certain own
    favorite favourite fave fav following attention mind fun care difference effort
    ability opportunity name word going advice tips guidance recommendations suggestions progress
    option options choice choices opinion mood"""
)
"""Words that name nothing by themselves."""

QUANTITIES = word_set(
    """lot lots bunch couple bit ton tons plenty kind kinds sort sorts type types variety number pair
    piece total top"""
)
"""In "a lot of books", the thing is books."""

RELATIVES = word_set(
    """friend colleague coworker co-worker manager boss wife husband partner mother father mum mom dad
    sister brother son daughter cousin neighbour neighbor teacher mentor dentist girlfriend boyfriend
    fiance fiancee fiancé fiancée roommate flatmate niece nephew aunt uncle grandma grandpa grandmother
    grandfather buddy therapist doctor landlord teammate supervisor classmate spouse"""
)
"""A name after one of these is a person's, whatever it looks like."""

KINDS = word_set("""project team squad operation app product service platform library package""")
"""What a name may have beside it: Project Kestrel, the Kestrel project."""

GREETINGS = word_set("""hey hi hello thanks thx dear bye congrats congratulations""")

HEDGES = word_set(
    """if unless whether supposing imagining wish hopefully maybe perhaps
    probably possibly apparently allegedly supposedly reportedly think thinks thought guess doubt doubts
    unsure rumour rumor rumours rumors said says say saying told tell tells claim claims claimed heard
    dream dreamt dreamed joke joking kidding jk false untrue true wrong myth lie deny denies denied
    assume assuming assumed believe believes believed according otherwise
    wonder wondering idk except neither nor either seems seemed reckon suspect"""
)
"""A sentence with one of these may not mean what its clauses say."""
