# The second stage of the ready model `small`: it learns what `large` says of raw texts.
output_dir: runs/small-taught
model: runs/small-gold
teacher: large
teacher_temperature: 1
opinion_threshold: 0.4
topic_threshold: 0.24
learning_rate: 2.5e-4
head_learning_rate: 6.0e-4
encoder_dropout: 0.0
dataset: [coded-*, feedback-coded, feedback-wording:1.5, feedback, memd-*, dmaste:0.5, oats-food:0.15, oats-hotel:0.15,
  rest14:2.5, lap14:3, rest16, mams:2, tsa-md, news, sentfin:0.1]
# These mark other aspects than SemEval-2014 in the same kind of text.
classify_only: [rest16, mams, memd-restaurant, memd-laptop]
gold_only: [feedback, feedback-wording, memd-*, dmaste, oats-*, rest14, lap14, rest16, mams, tsa-md, news, sentfin]
unlabelled: [texts-a*:0.6, "texts-[bcfhst]*", texts-e*:0.6, texts-glassdoor*:0.3, texts-google*, texts-p*:0.6, texts-u*,
  feedback-coded, memd-*, dmaste, oats-*, mabsa-*-en, rest14, lap14, mams, tsa-md, twitter, news]
num_train_epochs: 0.97
per_device_train_batch_size: 256
join_share: 0.3
validation_size: 0.05
max_validation_texts: 40
skip_test: true
load_best_model_at_end: false
eval_strategy: "no"
save_strategy: steps
save_steps: 1000
