# The ACLT paper's baseline, a classifier on BERT's [CLS], trained as paper-aclt-lap14.
output_dir: runs/paper-bert-lap14
dataset: aclt-lap14
encoder: google-bert/bert-base-uncased
encoding: pair
tree_encoder: none
max_length: 96
freeze_embeddings: false
learning_rate: 5.0e-5
head_learning_rate: 5.0e-5
lr_scheduler_type: constant
weight_decay: 0.0
per_device_train_batch_size: 64
num_train_epochs: 30
early_stopping_patience: 0
