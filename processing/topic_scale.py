"""The constants of a topic's logit, which training and assigning share. Stored checkpoints depend on them.

logit = LEVEL_SCALE (cos - threshold) + rivalry (cos - smooth maximum over all topics)
"""

LEVEL_SCALE = 12.0
SHARPNESS = 30.0  # of the smooth maximum
TRAINING_RIVALRY = 24.0
ASSIGNING_RIVALRY = 48.0  # in a codebook that training has not seen, a second topic is less often right
