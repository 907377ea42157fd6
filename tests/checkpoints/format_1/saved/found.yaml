# Each topic, with phrases that say what it means. Rename, merge, add or delete as you see fit.

# 30 of 127 reviews
battery life: []

# 30 of 127 reviews
pasta: []

# 30 of 127 reviews
screen: []

# 30 of 127 reviews
wine list: []

# 28 of 127 reviews
durability: []

# 28 of 127 reviews
staff: []

# 12 of 127 reviews
size: []

# 9 of 127 reviews
safety: []
