# RILGNet with guidance and 5 rounds.
output_dir: runs/ablation-rilgnet-5-rounds
dataset: lap14
tagger: false
num_train_epochs: 3
architecture: rilgnet
learning_rate: 1.5e-4
generator: distilbert/distilgpt2
num_rounds: 5
