# RILGNet without guidance, and with the attention as printed.
output_dir: runs/ablation-rilgnet-printed-attention
dataset: lap14
tagger: false
num_train_epochs: 3
architecture: rilgnet
learning_rate: 1.5e-4
guidance: false
word_attention: linear
