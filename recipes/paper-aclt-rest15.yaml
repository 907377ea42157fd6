# ACLT as published, on its authors' split of Rest15.
output_dir: runs/paper-aclt-rest15
dataset: aclt-rest15
encoder: google-bert/bert-base-uncased
encoding: pair
root_loss_weight: 0.5
max_length: 96
freeze_embeddings: false
learning_rate: 5.0e-5
head_learning_rate: 5.0e-5
lr_scheduler_type: constant
weight_decay: 0.0
per_device_train_batch_size: 64
num_train_epochs: 30
early_stopping_patience: 0
