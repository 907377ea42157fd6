# As pooled-plain, with adapters of twice the rank, a lower learning rate and more epochs.
output_dir: runs/pooled-plain-long
dataset: [rest14, lap14]
encoder: FacebookAI/roberta-base
lowercase: false
tree_encoder: none
tagger: false
lora_rank: 16
learning_rate: 4.0e-4
num_train_epochs: 8
validation_size: 0.05
load_best_model_at_end: false
