# As pooled-plain, with RILGNet's word attention and one round of aspect correlation, which needs no generator.
# These layers learn at a lower rate than pooled-plain's classifier.
output_dir: runs/pooled-rilgnet
dataset: [rest14, lap14]
encoder: FacebookAI/roberta-base
lowercase: false
architecture: rilgnet
num_rounds: 1
tagger: false
lora_rank: 8
learning_rate: 6.0e-4
head_learning_rate: 1.0e-4
per_device_train_batch_size: 16
num_train_epochs: 5
validation_size: 0.05
load_best_model_at_end: false
