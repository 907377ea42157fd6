# RILGNet as published, on Rest14. The paper takes 20 epochs, in batches of 128.
output_dir: runs/paper-rilgnet-rest14
dataset: rest14
architecture: rilgnet
encoder: google-bert/bert-base-uncased
generator: openai-community/gpt2
tagger: false
num_rounds: 3
learning_rate: 5.0e-5
per_device_train_batch_size: 32
num_train_epochs: 4
