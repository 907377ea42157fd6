# The second stage of the ready model `small`: it learns from `base`.
output_dir: runs/small
model: runs/small-broad
teacher: base
learning_rate: 7.0e-5
head_learning_rate: 2.0e-4
dataset: [rest14:2, lap14:2, rest16:1.5, mams:0.7, news:0.3, dmaste:0.4, tsa-md, sentfin:0.1]
classify_only: [rest16, mams]
gold_only: [mams, sentfin]  # the teacher is weaker than the student on these
unlabelled: [rest16]
join_share: 0.3
validation_size: 0.05
max_validation_texts: 200
skip_test: true
num_train_epochs: 1
eval_strategy: "no"
save_strategy: steps
save_steps: 500
