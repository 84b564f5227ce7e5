"""An optional pretrained reader, as a second stage."""
