# The ready model `large`, which then teaches the other three.
output_dir: runs/large
architecture: rilgnet
# RoBERTa large, trained further as a sentence encoder. The plain one gives all phrases much the same vector.
encoder: sentence-transformers/all-roberta-large-v1
# Guidance has shown no gain, and would add a generator to the package and to every prediction.
guidance: false
# It only marks the words of the coded texts.
teacher: base
teacher_temperature: 1
lora_rank: 16
tag_loss_weight: 3
normalise: true
opinion_threshold: 0.4
topic_threshold: 0.2
few_topics_step: 0.04
learning_rate: 5.0e-4
head_learning_rate: 2.0e-4
encoder_dropout: 0.0
dataset: [coded-*, feedback-coded, feedback-wording:1.5, feedback:0.7, memd-clothing, memd-laptop, memd-hotel:0.5,
  memd-restaurant, dmaste:0.4, oats-food:0.15, oats-hotel:0.15, rest14:2.5, lap14:3, rest16, mams:1.7, tsa-md, news:0.5,
  sentfin:0.1]
# These mark other aspects than SemEval-2014 in the same kind of text.
classify_only: [rest16, mams, memd-restaurant, memd-laptop]
gold_only: [feedback, feedback-wording, memd-*, dmaste, oats-*, rest14, lap14, rest16, mams, tsa-md, news, sentfin]
num_train_epochs: 1.5
per_device_train_batch_size: 128
join_share: 0.3
validation_size: 0.05
max_validation_texts: 40
skip_test: true
load_best_model_at_end: false
eval_strategy: "no"
save_strategy: steps
save_steps: 1000
