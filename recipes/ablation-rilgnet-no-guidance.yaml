# RILGNet without guidance.
output_dir: runs/ablation-rilgnet-no-guidance
dataset: lap14
tagger: false
num_train_epochs: 3
architecture: rilgnet
learning_rate: 1.5e-4
guidance: false
