"""Users' files as blocks: paragraphs, headings, list items and table cells."""
