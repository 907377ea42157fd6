"""The public corpora's `ENTITY#ATTRIBUTE` categories as topics, named as an analyst would name them."""

import re

# Of these entities, which are the product itself, the attribute is the topic.
_PRODUCTS = {"hotel", "restaurant", "laptop", "clothing", "shoes", "top", "bottom", "socks"}
_ATTRIBUTES = {
    "general": "overall", "miscellaneous": "overall", "misc": "overall", "recommendation": "overall", "size": "fit",
    "looking": "appearance", "pair": "appearance", "design features": "design", "operation performance": "performance",
    "usability": "ease of use", "style options": "variety", "options": "variety",
}  # fmt: skip
_ENTITIES = {
    "ambience": "atmosphere", "display": "screen", "support": "customer support", "os": "software", "cpu": "processor",
    "rooms": "room", "room amenities": "room", "food drinks": "food", "hard disc": "storage", "fans&cooling": "cooling",
    "multimedia devices": "speakers and camera", "company": "brand", "shipment": "shipping", "amazon": "availability",
    "logistics": "delivery", "buyer attitude": "overall", "out of scope": "overall", "polarity": "overall",
    "branding": "promotions", "shooting functions": "camera", "product configuration": "memory and processor",
}  # fmt: skip


def topic_of(category: str, domain: str = "") -> str:
    """Price and cleanliness are topics whatever they are of. `domain` is what the corpus reviews."""
    parts = category.lower().split("#") if "#" in category else category.lower().split()
    entity, attribute = (re.sub("/.*", "", part).replace("_", " ") for part in (parts[0], parts[-1]))
    if attribute in ("price", "prices", "cleanliness"):
        return attribute.replace("prices", "price")
    if entity in _PRODUCTS or entity == domain:
        return _ATTRIBUTES.get(attribute, attribute)
    return "staff" if (domain, entity) == ("hotel", "service") else _ENTITIES.get(entity, entity)
