# As `small`, from permissively licensed and written data alone, and with no teacher.
output_dir: runs/small-permissive
encoder: sentence-transformers/all-MiniLM-L6-v2
edge_size: 64
tag_loss_weight: 3
opinion_threshold: 0.3
topic_threshold: 0.25
learning_rate: 2.0e-4
head_learning_rate: 1.0e-3
encoder_dropout: 0.0
dataset: [feedback:1.5, dmaste, mams, tsa-md, news:0.3, sentfin:0.15]
join_share: 0.3
validation_size: 0.05
max_validation_texts: 60
skip_test: true
num_train_epochs: 3
warmup_steps: 200
load_best_model_at_end: false
eval_strategy: epoch
save_strategy: steps
save_steps: 1000
