"""Every number that shapes the ranking. The unit of score is one point of cosine similarity."""

from __future__ import annotations

DAY = 86400.0
JUST_ABOVE = 1e-3

# What similarity counts for when an English embedder is given another script.
UNREAD_SCRIPT = 0.25
# The cosine that the multilingual model gives unrelated texts.
MULTILINGUAL_BASELINE = 0.05

# Keywords: BM25, scaled so that the best match is 1 if it holds at least FULL_MATCH of the query.
KEYWORDS = 0.4
SATURATION = 1.2
LENGTH_NORMALISATION = 0.4
FULL_MATCH = 0.6
PREAMBLE = 0.3  # What the words before a long message's closing question count for.
UNKNOWN_PAIR = 0.25  # A pair of CJK characters that no part has mostly straddles two words.

# Names: the query names a part's title, or an entity in it.
NAMED_TITLE = 0.75
NAMED_OPENING = 0.6  # The name with which a passage that has no title starts.
NAMED_ENTITY = 0.1
IMPLIED = 0.6  # A term of the ontology.
PASSING_NAME = 0.4  # The share left when the title's words are not written as a name of their own.

# Between people. A turn borrows query terms from the turns at these distances, at these shares.
NEIGHBOURS = {-2: 0.6, -1: 0.8, 1: 0.6, 2: 0.4}
BORROWED_TERMS = 0.55
OWN_TERMS = 0.35
THREAD = 0.4
REPLY = 0.2
OTHER_SPEAKER = 0.3
SMALL_TALK = 0.23
FULL_TURN = 30  # Terms.
OPENING = 0.1
ON_SELF = 0.15

# Between a user and an assistant.
ANSWERS = 0.3
USER_ON_SELF = 0.1
ASSISTANT = 0.2
# When the query wants advice.
ADVISER = 0.05
PREFERENCE = 0.45
ANOTHER_REQUEST = 0.3

# A user's sentences: the best one's share of its message's score, and what puts the two on one scale.
SENTENCE, SENTENCE_OFFSET = 0.4, 0.1
RELEVANT_SENTENCE = 0.35
SENTENCE_POOL = 120  # So many versions join a working set for their sentences.
LASTING, CHANGE, FOR_ADVICE = 0.02, 0.08, 4  # The last multiplies the others when the query wants advice.
FROM_BEFORE, FROM_AFTER, FROM_THREAD = 0.6, 0.25, 0.4  # Shares of the way to a better turn's score.
REPLY_LOSS = 0.2
# Hops from so many messages, by meaning among the best of the pool, and by a word that so few have.
HOP_SEEDS, HOP_POOL, HOP_COMMON = 5, 300, 30
HOP_MEANING, HOP_WORDS = 0.35, 0.8
# A link lifts the later statement if both are this relevant and the link is this sure. The later one must
# score hardly less, or be this likely to tell of a change.
OUTDATED_FROM, SURELY_LATER, LATER_BEHIND, CHANGES = 0.3, 0.5, 0.1, 0.4
ANSWERS_ITSELF = 0.45  # From this relevance a statement goes above the user's own questions.
BY_OLD_WORDS = 0.8

# Topic: among the best turns, this share of a turn's similarity gives way to that of its surroundings.
TOPIC = 0.5
TOPIC_POOL = 100
TOPIC_NEIGHBOUR = 0.5

# Time.
IN_PERIOD = 0.2
IN_PERIOD_SHARE = 0.5
TOLD_WITHIN = 7 * DAY
MENTIONS_PERIOD = 0.25
NAMES_THE_DAY = 1.0
SOON_AFTER = 0.5
OTHER_TIME = 0.6  # The share that a part loses for speaking of another day than today.
ANSWERS_WHEN = 0.25

# Graph. The first hop starts from this many parts, and each later hop from this many.
SEEDS = (4, 2)
SEED_SPREAD = 0.25  # A seed this far below the best passes on 1/e as much.
SURE_SEED = 1.15  # Below this score, what a seed passes on falls steeply.
LINK = 2.0
LINK_NEW_TERMS = 2.5
CROWDING = 0.2  # Each further part that one seed reaches gains less.
# A link's strength, where one to the part whose title is the entity has 1.
TO_PART_OF_NAME = 0.8
TO_OPENING = 0.9
TO_MENTION = 0.6
TO_WORDS = 0.5
THROUGH_PHRASE = 0.45
THROUGH_QUERY = 0.2
FROM_TURN = 0.25
LATER_HOP = 0.6

# Freshness: the most that age takes from a score, and the age at which it has taken half of that.
FRESHNESS = 0.2
HALF_LIFE = {"semantic": 120 * DAY, "episodic": 30 * DAY, "procedural": 720 * DAY}

# Updates, among this many best parts: how alike two must be, and how far behind in similarity the newer.
UPDATE_POOL = 10
RESTATES, RESTATES_BEHIND = 0.5, 0.2
ANNOUNCES, ANNOUNCES_BEHIND = 0.35, 0.3
ECHOES = 0.4

# The relevance threshold: a part is relevant by this similarity, or by this sum of similarity and keywords.
RELEVANT_SIMILARITY = 0.25
RELEVANT_MATCH = 0.3
# Once some part is relevant, this many of the best hits are so by a lower similarity.
RUNNERS_UP = 3
RUNNER_UP_SIMILARITY = 0.15
# Among this few parts, chance matches are rare, and a lower similarity is enough.
FEW_PARTS = 10
RELEVANT_AMONG_FEW = 0.2
# Between these numbers of parts, what the best part must reach rises by this much.
SMALL_SCOPE = 100
LARGE_SCOPE = 1000
CHANCE_SIMILARITY = 0.05
CHANCE_MATCH = 0.15
