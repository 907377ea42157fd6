# The last stage of the ready model `base`: messages to a help desk, beside a sample of what it has learnt from.
output_dir: runs/base
model: runs/base-taught-adapter
teacher: large
teacher_temperature: 1
lora_rank: 32
learning_rate: 1.0e-4
topic_threshold: 0.2
few_topics_step: 0.04
head_learning_rate: 1.5e-4
encoder_dropout: 0.0
dataset: [feedback-help:2, coded-*:0.04, feedback-coded:0.04, feedback-wording:0.1, feedback:0.02, memd-clothing:0.1,
  rest14:0.2, lap14:0.3, mams:0.2, news:0.03, dmaste:0.02]
unlabelled: [texts-*:0.008, dmaste:0.02]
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
