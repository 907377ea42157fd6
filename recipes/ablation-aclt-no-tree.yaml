# Pair ACLT without the tree.
output_dir: runs/ablation-aclt-no-tree
dataset: lap14
tagger: false
num_train_epochs: 3
encoding: pair
per_device_train_batch_size: 32
tree_encoder: none
