"""The constants of a topic's logit, which training and assigning share. Stored checkpoints depend on them.

logit = LEVEL_SCALE (cos - threshold) + RIVALRY_SCALE (cos - smooth maximum over all topics)
"""

LEVEL_SCALE = 12.0
RIVALRY_SCALE = 24.0
SHARPNESS = 30.0  # of the smooth maximum
