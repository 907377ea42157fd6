#!/usr/bin/env bash
# Every figure of docs/speed.md, in about twenty minutes on two cores. Run it on an idle Linux machine.
#
#     benchmarks/speed_page.sh REVIEWS.csv "/path/to/the/venv/of/0.1.0/bin/aspect-sentiment"
#
# REVIEWS.csv has 2,500 or more paragraphs in a column `text`. int8_loss.py measures accuracy, on any machine.
set -euo pipefail
reviews=$1 other=$2 here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
export HF_HUB_DISABLE_PROGRESS_BARS=1 SPARK_LOCAL_IP=127.0.0.1

python "$here/whole_job.py" "$reviews" --other "$other"
python "$here/speed.py" --int8 --raw --rounds 2 --baseline google-bert/bert-base-uncased
for model in base multilingual; do
  python "$here/speed.py" --int8 --raw --rounds 1 --texts 300 --model "$model"
done
python "$here/speed.py" --int8 --raw --rounds 1 --texts 100 --model large
python "$here/interfaces.py" "$reviews" --features topics
python "$here/interfaces.py" "$reviews" --features found --only workbench
python "$here/stored_analysis.py" "$reviews" --added 100 --keep "$scratch/large.db"
python "$here/workbench.py" "$reviews" --store "$scratch/large.db"
