# The third stage of the ready model `small`: real feedback, coded against many codebooks.
output_dir: runs/small-coded
model: runs/small-distilled
# The teacher marks the words of the coded texts.
teacher: base
teacher_temperature: 1
codes: true
questions: true
normalise: true
opinion_threshold: 0.3
topic_threshold: 0.22
learning_rate: 1.3e-4
head_learning_rate: 8.0e-4
encoder_dropout: 0.0
dataset: [coded-*:2.6, feedback-wording:4, feedback:1.2, memd-clothing, memd-laptop:0.4, memd-hotel:0.2,
  memd-restaurant:0.3, dmaste:0.1, oats-food:0.05, oats-hotel:0.1, rest14:2.5, lap14:3, rest16:0.7, mams:1.8,
  tsa-md:0.7, news:0.2, sentfin:0.03]
classify_only: [rest16, mams, memd-restaurant, memd-laptop]
gold_only: [feedback*, memd-*, dmaste, oats-*, rest14, lap14, rest16, mams, tsa-md, news, sentfin]
join_share: 0.15
validation_size: 0.02
max_validation_texts: 40
skip_test: true
num_train_epochs: 1
# A batch holds one codebook, so a step takes two.
gradient_accumulation_steps: 2
warmup_steps: 100
load_best_model_at_end: false
eval_strategy: "no"
save_strategy: steps
save_steps: 1000
