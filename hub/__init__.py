"""What a checkpoint holds beside its weights."""
