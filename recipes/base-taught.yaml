# The first stage of the ready model `base`: gold labels, coded feedback, and what `large` says of raw texts.
output_dir: runs/base-taught
encoder: sentence-transformers/all-mpnet-base-v2
edge_size: 128
lora_rank: 32
teacher: large
teacher_temperature: 1
tag_loss_weight: 3
normalise: true
opinion_threshold: 0.4
topic_threshold: 0.24
learning_rate: 7.0e-4
head_learning_rate: 1.0e-3
encoder_dropout: 0.0
dataset: [coded-*:2, feedback-coded:2, feedback-wording:3, feedback:1.5, memd-clothing:1.5, memd-laptop, memd-hotel,
  memd-restaurant, dmaste:0.5, oats-food:0.15, oats-hotel:0.15, rest14:5, lap14:6, rest16:1.5, mams:4, tsa-md, news,
  sentfin:0.1]
# These mark other aspects than SemEval-2014 in the same kind of text.
classify_only: [rest16, mams, memd-restaurant, memd-laptop]
gold_only: [feedback, feedback-wording, memd-*, dmaste, oats-*, rest14, lap14, rest16, mams, tsa-md, news, sentfin]
unlabelled: [texts-a*:0.6, "texts-[bcfhst]*", texts-e*:0.6, texts-glassdoor*:0.3, texts-google*, texts-p*:0.6, texts-u*,
  feedback-coded, memd-*, dmaste, oats-*, mabsa-*-en, rest14, lap14, mams, tsa-md, twitter, news]
num_train_epochs: 0.84
per_device_train_batch_size: 256
join_share: 0.3
validation_size: 0.05
max_validation_texts: 40
skip_test: true
load_best_model_at_end: false
eval_strategy: "no"
save_strategy: steps
save_steps: 1000
