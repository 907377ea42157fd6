# The last stage of the ready model `small`: a short one, weighted toward the wording that models misread.
output_dir: runs/small
model: runs/small-coded
teacher: base
teacher_temperature: 1
opinion_threshold: 0.4
topic_threshold: 0.24
learning_rate: 7.0e-5
head_learning_rate: 3.0e-4
encoder_dropout: 0.0
dataset: [feedback-wording:2.5, coded-*:0.45, feedback:0.2, oats-hotel:0.05, memd-clothing:0.3, memd-laptop:0.1, memd-hotel:0.05,
  memd-restaurant:0.08, dmaste:0.02, rest14:0.8, lap14, rest16:0.2, mams:0.5, tsa-md:0.15, news:0.06]
classify_only: [rest16, mams, memd-restaurant, memd-laptop]
gold_only: [feedback*, memd-*, dmaste, oats-hotel, rest14, lap14, rest16, mams, tsa-md, news]
join_share: 0.15
validation_size: 0.02
max_validation_texts: 40
skip_test: true
num_train_epochs: 1
gradient_accumulation_steps: 2
warmup_steps: 50
load_best_model_at_end: false
eval_strategy: "no"
save_strategy: steps
save_steps: 1000
