# The ready model `multilingual`. `make ready-models` trains it and packs its adapter.
output_dir: runs/multilingual
encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
lowercase: false
edge_size: 64
lora_rank: 32
tag_loss_weight: 3
opinion_threshold: 0.3
topic_threshold: 0.3
learning_rate: 6.0e-4
head_learning_rate: 1.0e-3
encoder_dropout: 0.0
# M-ABSA marks no opinion words. Outside English, those come from `feedback-translated` and DimABSA.
dataset: [feedback:1.5, feedback-translated:3, memd-clothing:1.5, memd-laptop, memd-hotel, memd-restaurant,
  dmaste:0.5, oats-food:0.15, rest14, lap14, mams:0.25, mabsa-restaurant-*:0.6, mabsa-hotel-*:0.25,
  mabsa-laptop-*:0.25, mabsa-phone-*:0.1, dimabsa-zh, dimabsa-ja:2, rest16-es]
# These mark other aspects than SemEval-2014 in the same kind of text.
classify_only: [mams, memd-restaurant, memd-laptop]
join_share: 0.3
validation_size: 0.05
max_validation_texts: 20
skip_test: true
num_train_epochs: 2
warmup_steps: 200
load_best_model_at_end: false
eval_strategy: epoch
save_strategy: steps
save_steps: 1000
