# Opinions and topics from a mix without MEMD's clothing and laptop domains, which then show how new topics fare.
output_dir: runs/opinions-unseen
encoder: sentence-transformers/all-MiniLM-L6-v2
edge_size: 64
tag_loss_weight: 3
opinion_threshold: 0.4
learning_rate: 2.0e-4
head_learning_rate: 1.0e-3
encoder_dropout: 0.0
dataset: [memd-hotel, memd-restaurant, dmaste, oats-food:0.4, oats-hotel:0.25, feedback:1.5]
join_share: 0.3
max_validation_texts: 100
skip_test: true
num_train_epochs: 2
metric_for_best_model: loose_f1
early_stopping_patience: 0
eval_strategy: steps
eval_steps: 800
save_strategy: steps
save_steps: 800
