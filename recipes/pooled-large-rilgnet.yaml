# RILGNet over RoBERTa large, on the two SemEval-2014 training sets together and nothing else.
output_dir: runs/pooled-large-rilgnet
dataset: [rest14, lap14]
encoder: FacebookAI/roberta-large
lowercase: false
tagger: false
lora_rank: 8
learning_rate: 3.0e-4
head_learning_rate: 1.0e-4
num_train_epochs: 4
validation_size: 0.05
eval_strategy: steps
eval_steps: 0.125
save_strategy: steps
save_steps: 0.125
early_stopping_patience: 0
architecture: rilgnet
generator: distilbert/distilgpt2
per_device_train_batch_size: 16
