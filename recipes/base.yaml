# The ready model `base`. `make ready-models` trains it and packs its adapter.
output_dir: runs/base
encoder: FacebookAI/roberta-base
edge_size: 128
lora_rank: 16
learning_rate: 5.0e-4
opinions: false
encoder_dropout: 0.0
# The passes set the balance of the mix. MAMS is nearly half neutral, and more of it costs accuracy on plain reviews.
dataset: [rest14:2, lap14:2, rest16, mams:0.35, news:0.25, dmaste:0.12, tsa-md:0.7, sentfin:0.06]
# These two mark other spans than SemEval-2014 in the same kind of text.
classify_only: [rest16, mams]
join_share: 0.3
validation_size: 0.05
max_validation_texts: 80
skip_test: true
max_steps: 1330  # four fifths of an epoch
warmup_steps: 100
per_device_train_batch_size: 8
eval_strategy: "no"
save_strategy: steps
save_steps: 200
