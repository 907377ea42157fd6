# Opinions and topics from the whole mix. It goes on from `opinions-unseen.yaml`, with the two domains that it left out.
output_dir: runs/opinions
model: runs/opinions-unseen
learning_rate: 1.5e-4
head_learning_rate: 7.0e-4
encoder_dropout: 0.0
dataset: [memd-clothing:3, memd-laptop:2, memd-hotel, memd-restaurant, dmaste-electronics:1.5, dmaste-fashion,
  dmaste-home:0.5, dmaste-beauty:0.5, oats-food:0.2, oats-hotel:0.2, feedback]
join_share: 0.3
max_validation_texts: 60
skip_test: true
num_train_epochs: 1
metric_for_best_model: loose_f1
early_stopping_patience: 0
eval_strategy: steps
eval_steps: 800
save_strategy: steps
save_steps: 800
