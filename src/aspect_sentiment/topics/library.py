"""Names that codebooks give their topics, from those that real feedback was coded against."""

import re
from collections import defaultdict
from functools import cache

from ..corpora.coded import codebook_names, read_codebook, text_sources

# Names with descriptions that suit any domain. They count as if `GENERAL_SOURCES` more kinds of feedback had them.
GENERAL_NAMES = {
    "accessibility": "how well it serves people with a disability",
    "accessories": "the extra parts and attachments",
    "accuracy": "whether it is right and exact",
    "activities": "things to do",
    "ads": "how many adverts there are, and how much they intrude",
    "appearance": "how it looks",
    "atmosphere": "the mood and feel of the place",
    "availability": "whether it can be had when it is needed",
    "battery life": "how long a charge lasts",
    "benefits": "perks and extras that come with it",
    "billing": "bills, and being charged the right amount",
    "booking": "making or changing a booking",
    "cancellation": "cancelling, or being cancelled on",
    "choice": "the range there is to choose from",
    "cleanliness": "how clean or dirty things are",
    "colleagues": "the people one works with",
    "comfort": "how comfortable or uncomfortable it is",
    "communication": "being kept informed, and getting replies",
    "connectivity": "making and keeping a connection",
    "convenience": "how handy it is, and the trouble it saves",
    "courtesy": "being treated politely or rudely",
    "crashes": "crashing, freezing or closing by itself",
    "crowding": "how busy or crowded it is",
    "culture": "the values, and how people treat each other",
    "customer service": "getting help with a question or a problem",
    "delivery": "whether what was ordered arrives, on time and whole",
    "design": "how it is styled and laid out",
    "discounts": "offers and reduced prices",
    "doctors": "the manner and skill of the doctors",
    "drinks": "the taste and choice of drinks",
    "drivers": "how drivers behave and drive",
    "durability": "how long it lasts before it wears out or breaks",
    "ease of use": "how easy or hard it is to use",
    "effectiveness": "whether it does what it is meant to",
    "facilities": "the premises and their equipment",
    "faults": "defects, and things that do not work",
    "features": "what it can do, and what is missing",
    "fit": "whether it fits",
    "flexibility": "how far it can be adapted to one's needs",
    "food": "the taste and choice of food",
    "fraud": "being cheated or deceived",
    "helpfulness": "how willing and able people are to help",
    "information": "being told things clearly and fully",
    "installation": "setting it up",
    "location": "where it is, and getting there",
    "login": "signing in, and getting into an account",
    "management": "how managers lead and run things",
    "materials": "what it is made of",
    "noise": "how loud or quiet it is",
    "nurses": "the manner and care of the nurses",
    "packaging": "how it is packed",
    "pain": "whether it hurts",
    "parking": "finding a place to park",
    "pay": "how much is paid, and how",
    "performance": "how well it works",
    "price": "what it costs, and whether it is worth the money",
    "privacy": "what happens to personal information",
    "professionalism": "how competent and professional people are",
    "refunds": "returns, and getting money back",
    "reliability": "whether it works every time",
    "repairs": "getting things fixed",
    "rooms": "the state and size of a room",
    "safety": "feeling safe, and dangers",
    "side effects": "unwanted effects",
    "size": "how big or small it is",
    "sleep": "being able to sleep",
    "smell": "how it smells",
    "sound": "how it sounds",
    "space": "how roomy or cramped it is",
    "speed": "how fast or slow it is",
    "staff": "how friendly, helpful and able the staff are",
    "taste": "how it tastes",
    "teachers": "how well teachers explain and support",
    "temperature": "how hot or cold it is",
    "training": "being taught, and chances to learn",
    "updates": "new versions, and what they change",
    "value for money": "whether it is worth what it costs",
    "waiting time": "how long one has to wait",
    "weight": "how heavy or light it is",
    "working hours": "the length and timing of shifts",
    "workload": "how much work and pressure there is",
}
GENERAL_SOURCES = 3
_SEVERAL_THINGS = re.compile(r"\b(?:and|or)\b|[&/,]")
VAGUE = re.compile(r"\b(?:overall|general|experience|product|satisfaction|standard|things?)\b|^(?:quality|use|people)$")


@cache
def known_names() -> dict[str, int]:
    """The short names of one thing each, in lower case, with how many kinds of feedback have them.

    Their descriptions are not used: they speak of their own domains, as "sore ears" does under comfort.
    """
    sources = defaultdict(set)
    for source in text_sources():
        for topic, entry in (row for codebook in codebook_names(source) for row in read_codebook(codebook).items()):
            for name in map(str.lower, (topic, *entry.other_names)):
                if 0 < len(name.split()) <= 3 and not _SEVERAL_THINGS.search(name) and not VAGUE.search(name):
                    sources[name].add(source)
    return {
        name: len(sources[name]) + (GENERAL_SOURCES if name in GENERAL_NAMES else 0)
        for name in sorted({*sources, *GENERAL_NAMES})
    }
