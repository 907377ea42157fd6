"""From reviews to findings, codes and reports: `Analysis`, and the streaming way that `predict` takes."""
