# ACLT with the paper's pair encoding.
output_dir: runs/ablation-aclt-pair
dataset: lap14
tagger: false
num_train_epochs: 3
encoding: pair
per_device_train_batch_size: 32
root_loss_weight: 0.5
