# Pair ACLT with the root fixed on the aspect's first token.
output_dir: runs/ablation-aclt-fixed-root
dataset: lap14
tagger: false
num_train_epochs: 3
encoding: pair
per_device_train_batch_size: 32
fixed_root: true
