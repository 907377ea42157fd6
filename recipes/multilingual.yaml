# The ready model `multilingual`: gold labels in 15 languages, coded feedback, and what `large` says of English texts.
output_dir: runs/multilingual
encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
lowercase: false
edge_size: 64
teacher: large
teacher_temperature: 1
lora_rank: 32
tag_loss_weight: 3
normalise: true
opinion_threshold: 0.4
topic_threshold: 0.2
few_topics_step: 0.04
learning_rate: 1.0e-3
head_learning_rate: 1.0e-3
encoder_dropout: 0.0
# M-ABSA marks no opinion words. Outside English, those come from `feedback-translated` and DimABSA.
dataset: [coded-*:2, feedback-coded:2, fr-coded-*:4, feedback-wording:3, feedback:1.5, feedback-translated:8,
  memd-clothing:2, memd-laptop, memd-hotel, memd-restaurant, dmaste:0.5, rest14:3, lap14:3, mams,
  mabsa-restaurant-*:2, mabsa-hotel-*, mabsa-laptop-*, mabsa-phone-*:0.4, dimabsa-zh:3, dimabsa-ja:6, rest16-es:3]
# These mark other aspects than SemEval-2014 in the same kind of text.
classify_only: [mams, memd-restaurant, memd-laptop]
gold_only: [fr-*, feedback, feedback-wording, feedback-translated, memd-*, dmaste, rest*, lap14, mams, mabsa-*, dimabsa-*]
unlabelled: ["texts-[bcfh]*", texts-glassdoor*:0.3, texts-google*, texts-p*:0.6, texts-u*, feedback-coded]
num_train_epochs: 0.87
per_device_train_batch_size: 192
join_share: 0.3
validation_size: 0.05
max_validation_texts: 10
skip_test: true
load_best_model_at_end: false
eval_strategy: "no"
save_strategy: steps
save_steps: 1000
