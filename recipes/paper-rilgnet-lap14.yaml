# RILGNet as published, on Lap14. Two batches of 64 make the paper's 128.
output_dir: runs/paper-rilgnet-lap14
dataset: lap14
architecture: rilgnet
encoder: google-bert/bert-base-uncased
generator: openai-community/gpt2
generator_epochs: 20
generator_batch_size: 2  # accumulated twice too, which makes the paper's 4
max_generated_tokens: 100
max_length: 100
tagger: false
num_rounds: 3
freeze_embeddings: false
learning_rate: 5.0e-5
head_learning_rate: 5.0e-5
lr_scheduler_type: constant
weight_decay: 0.0
per_device_train_batch_size: 64
gradient_accumulation_steps: 2
num_train_epochs: 20
early_stopping_patience: 0
