# The last stage of the ready model `small`: messages to a help desk, beside a sample of what it has learnt from.
output_dir: runs/small
model: runs/small-taught
teacher: large
teacher_temperature: 1
learning_rate: 4.0e-5
topic_threshold: 0.2
few_topics_step: 0.04
head_learning_rate: 1.5e-4
encoder_dropout: 0.0
dataset: [feedback-help:3, coded-*:0.12, feedback-coded:0.12, feedback-wording:0.3, feedback:0.1, memd-clothing:0.2,
  rest14:0.7, lap14, mams:0.6, news:0.1, dmaste:0.05]
unlabelled: [texts-*:0.04, dmaste:0.05]
classify_only: [mams]
gold_only: [feedback, feedback-wording, memd-clothing, rest14, lap14, mams, news, dmaste]
join_share: 0.3
validation_size: 0.05
max_validation_texts: 40
skip_test: true
num_train_epochs: 1
per_device_train_batch_size: 32
load_best_model_at_end: false
eval_strategy: "no"
save_strategy: steps
save_steps: 1000
