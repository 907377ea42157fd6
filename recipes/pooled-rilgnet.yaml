# RILGNet without guidance over RoBERTa, on the two SemEval-2014 training sets together and nothing else.
output_dir: runs/pooled-rilgnet
dataset: [rest14, lap14]
architecture: rilgnet
guidance: false
num_rounds: 1
encoder: FacebookAI/roberta-base
tagger: false
lora_rank: 8
learning_rate: 6.0e-4
per_device_train_batch_size: 16
num_train_epochs: 4
# So few held-out texts cannot tell the epochs apart, so the run ends with the last one.
validation_size: 0.05
load_best_model_at_end: false
