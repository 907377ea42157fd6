# As pooled-roberta, without the tree: the classifier reads the mean of the aspect's tokens.
output_dir: runs/pooled-plain
dataset: [rest14, lap14]
encoder: FacebookAI/roberta-base
lowercase: false
tree_encoder: none
tagger: false
lora_rank: 8
learning_rate: 6.0e-4
num_train_epochs: 5
validation_size: 0.05
load_best_model_at_end: false
