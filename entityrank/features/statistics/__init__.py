"""What is counted or embedded on training text: vocabulary, vectors and counts."""
