# One pass, and a linear layer over the mean of the aspect's tokens.
output_dir: runs/ablation-plain
dataset: lap14
tagger: false
num_train_epochs: 3
tree_encoder: none
