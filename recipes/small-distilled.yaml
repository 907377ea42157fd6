# The second stage of the ready model `small`: it learns from `base`.
output_dir: runs/small-distilled
model: runs/small-broad
teacher: base
opinion_threshold: 0.3
topic_threshold: 0.25
learning_rate: 1.0e-4
head_learning_rate: 3.0e-4
encoder_dropout: 0.0
dataset: [feedback:2, memd-clothing:1.5, memd-laptop, memd-hotel, memd-restaurant, dmaste:0.5, oats-food:0.2,
  oats-hotel:0.15, rest14:2, lap14:2, rest16, mams, tsa-md, news:0.2, sentfin:0.06]
classify_only: [rest16, mams, memd-restaurant, memd-laptop]
# The teacher's time goes to the small corpora, and to real text that lacks opinions and topics.
gold_only: [feedback, memd-laptop, memd-hotel, memd-restaurant, dmaste, oats-*, mams, news, sentfin]
unlabelled: [mabsa-*-en, rest14, lap14, mams:0.5, tsa-md, memd-restaurant:0.7, memd-laptop, twitter:0.3]
join_share: 0.3
validation_size: 0.05
max_validation_texts: 60
skip_test: true
num_train_epochs: 1.5
warmup_steps: 100
load_best_model_at_end: false
eval_strategy: "no"
save_strategy: steps
save_steps: 1500
