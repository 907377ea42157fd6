# Pair ACLT with the tree pruned to order 1.
output_dir: runs/ablation-aclt-pruned
dataset: lap14
tagger: false
num_train_epochs: 3
encoding: pair
per_device_train_batch_size: 32
root_loss_weight: 0.5
prune_order: 1
