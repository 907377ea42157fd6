# Shared-encoding ACLT over RoBERTa, on the two SemEval-2014 training sets together and nothing else.
output_dir: runs/pooled-roberta
dataset: [rest14, lap14]
encoder: FacebookAI/roberta-base
edge_size: 128
tagger: false
learning_rate: 3.0e-5
validation_size: 0.05
num_train_epochs: 5
