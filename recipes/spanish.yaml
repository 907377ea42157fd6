# ACLT over a multilingual encoder, on the Spanish restaurant reviews of SemEval-2016.
output_dir: runs/spanish
dataset: rest16-es
encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
lowercase: false
num_train_epochs: 4
