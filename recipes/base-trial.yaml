# A short run on a sample of the mix, to compare encoders and heads for a base-size model on validation data.
output_dir: runs/base-trial
encoder: sentence-transformers/all-mpnet-base-v2
lowercase: true
lora_rank: 16
tag_loss_weight: 3
opinion_threshold: 0.4
learning_rate: 7.0e-4
head_learning_rate: 1.0e-3
encoder_dropout: 0.0
dataset: [feedback:0.2, memd-restaurant:0.15, memd-laptop:0.2, memd-hotel:0.1, dmaste:0.07, rest14:0.25, lap14:0.25, mams:0.08]
classify_only: [mams]
max_validation_texts: 120
skip_test: true
num_train_epochs: 1
per_device_train_batch_size: 8
eval_strategy: "no"
save_strategy: steps
save_steps: 400
