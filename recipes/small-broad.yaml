# The first stage of the ready model `small`: gold labels from many domains. `small-distilled.yaml` goes on from it.
output_dir: runs/small-broad
encoder: sentence-transformers/all-MiniLM-L6-v2
edge_size: 64
tag_loss_weight: 3
opinion_threshold: 0.4
learning_rate: 2.0e-4
head_learning_rate: 1.0e-3
encoder_dropout: 0.0
dataset: [feedback:1.5, memd-clothing:1.5, memd-laptop, memd-hotel, memd-restaurant, dmaste, oats-food:0.4,
  oats-hotel:0.3, rest14:1.5, lap14:1.5, rest16, mams, tsa-md, news:0.4, sentfin:0.15]
# These mark other aspects than SemEval-2014 in the same kind of text.
classify_only: [rest16, mams, memd-restaurant, memd-laptop]
join_share: 0.3
validation_size: 0.05
max_validation_texts: 60
skip_test: true
num_train_epochs: 3
warmup_steps: 200
load_best_model_at_end: false
eval_strategy: epoch
save_strategy: steps
save_steps: 1500
