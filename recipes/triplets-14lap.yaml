# Aspect-opinion-label triplets on ASTE's 14lap alone, for comparison with published figures.
output_dir: runs/triplets-14lap
dataset: aste-14lap
encoder: FacebookAI/roberta-base
lowercase: false
edge_size: 128
tag_loss_weight: 4
learning_rate: 4.0e-5
per_device_train_batch_size: 8
num_train_epochs: 8
warmup_steps: 0.1
metric_for_best_model: triplet_f1
early_stopping_patience: 0
