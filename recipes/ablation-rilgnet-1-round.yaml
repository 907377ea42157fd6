# RILGNet with 1 round, which gets no guidance.
output_dir: runs/ablation-rilgnet-1-round
dataset: lap14
tagger: false
num_train_epochs: 3
architecture: rilgnet
learning_rate: 1.5e-4
num_rounds: 1
