"""Components fitted on training text: vocabulary, vectors and counts."""
