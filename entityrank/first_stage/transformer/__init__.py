"""Optional pretrained models, as later stages."""
