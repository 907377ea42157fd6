# The ready model `base`. `make ready-models` trains it and packs its adapter.
output_dir: runs/base
encoder: sentence-transformers/all-mpnet-base-v2
edge_size: 128
lora_rank: 16
tag_loss_weight: 3
opinion_threshold: 0.3
topic_threshold: 0.3
learning_rate: 6.0e-4
head_learning_rate: 1.0e-3
encoder_dropout: 0.0
# The passes set the balance of the mix. MAMS is nearly half neutral, and more of it costs accuracy on plain reviews.
dataset: [feedback:1.5, memd-clothing:2, memd-laptop, memd-hotel, memd-restaurant, dmaste-electronics,
  dmaste-fashion:0.5, dmaste-home:0.5, dmaste-beauty:0.5, oats-food:0.25, oats-hotel:0.2, rest14:2, lap14:2, rest16,
  mams:0.8, tsa-md, news:0.2, sentfin:0.06]
# These mark other aspects than SemEval-2014 in the same kind of text.
classify_only: [rest16, mams, memd-restaurant, memd-laptop]
join_share: 0.3
validation_size: 0.05
max_validation_texts: 60
skip_test: true
num_train_epochs: 2
warmup_steps: 200
load_best_model_at_end: false
eval_strategy: steps
eval_steps: 1200
save_strategy: steps
save_steps: 600
