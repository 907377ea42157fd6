# ACLT with the shared encoding.
output_dir: runs/ablation-aclt-shared
dataset: lap14
tagger: false
num_train_epochs: 3
