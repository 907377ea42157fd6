# Shared-encoding ACLT over RoBERTa, on the two SemEval-2014 training sets together and nothing else.
output_dir: runs/pooled-roberta
dataset: [rest14, lap14]
encoder: FacebookAI/roberta-base
lowercase: false
edge_size: 128
tagger: false
lora_rank: 8
learning_rate: 6.0e-4
num_train_epochs: 5
# So few held-out texts cannot tell the epochs apart, so the run ends with the last one.
validation_size: 0.05
load_best_model_at_end: false
