"""Word, PowerPoint, OpenDocument text and RTF."""
