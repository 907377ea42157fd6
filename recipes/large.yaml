# RILGNet over RoBERTa large on the broad mix, with aspects and opinions. It has not been trained to the end.
output_dir: runs/large
architecture: rilgnet
encoder: FacebookAI/roberta-large
generator: distilbert/distilgpt2
generator_epochs: 0.2
normalise: true
# RoBERTa gives all phrases much the same vector, so no topic would stand out.
topics: false
lora_rank: 8
tag_loss_weight: 3
opinion_threshold: 0.3
learning_rate: 3.0e-4
head_learning_rate: 3.0e-4
encoder_dropout: 0.0
dataset: [feedback:0.6, memd-clothing, memd-laptop:0.5, memd-hotel:0.3, memd-restaurant:0.4, dmaste:0.15,
  rest14:2.5, lap14:3, rest16:0.5, mams:1.3, tsa-md, news:0.08]
# These mark other aspects than SemEval-2014 in the same kind of text.
classify_only: [rest16, mams, memd-restaurant, memd-laptop]
join_share: 0.3
validation_size: 0.05
max_validation_texts: 40
skip_test: true
num_train_epochs: 1
per_device_train_batch_size: 16
warmup_steps: 80
load_best_model_at_end: false
eval_strategy: steps
eval_steps: 500
save_strategy: steps
save_steps: 100
