# Pair ACLT without root refinement.
output_dir: runs/ablation-aclt-no-refinement
dataset: lap14
tagger: false
num_train_epochs: 3
encoding: pair
per_device_train_batch_size: 32
root_loss_weight: 0.0
