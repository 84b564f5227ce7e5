"""Plain questions in Chinese. Text is matched by character, since a segmenter cuts one name in several ways."""
