# ACLT as published, on its authors' split of Twitter. The paper takes up to 30 epochs, in batches of 64.
output_dir: runs/paper-aclt-twitter
dataset: aclt-twitter
encoder: google-bert/bert-base-uncased
encoding: pair
root_loss_weight: 0.5
max_length: 96
freeze_embeddings: false
learning_rate: 5.0e-5
head_learning_rate: 5.0e-5
per_device_train_batch_size: 32
num_train_epochs: 3
