# The first stage of the ready model `small`: gold labels from many domains. `small.yaml` goes on from it.
output_dir: runs/small-broad
encoder: sentence-transformers/all-MiniLM-L6-v2
edge_size: 64
learning_rate: 1.5e-4
opinions: false
encoder_dropout: 0.0
dataset: [rest14, lap14, rest16, mams:2, news:0.9, dmaste, tsa-md, sentfin:0.35]
# These two mark other spans than SemEval-2014 in the same kind of text.
classify_only: [rest16, mams]
join_share: 0.3
validation_size: 0.05
max_validation_texts: 200
skip_test: true
num_train_epochs: 2
eval_strategy: "no"
save_strategy: steps
save_steps: 1000
