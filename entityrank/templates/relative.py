"""A column's standing among the question's candidates, which a tree cannot see from one row."""

import numpy as np

from entityrank.text.arrays import Bools, Floats, Ints
from entityrank.text.kernels import kernel


@kernel
def with_ranks_and_gaps(matrix: Floats, rows: Ints, columns: Ints, in_question: Bools) -> Floats:
    """Some rows, each with two more values for each of `columns`.

    A candidate's rivals are the others that the question does not name. Its rank is how many rivals have a
    greater value, and its gap is its lead over the best of them.
    """
    width = matrix.shape[1]
    extended = np.zeros((len(rows), width + 2 * len(columns)), np.float32)
    for number, row in enumerate(rows):
        for column in range(width):  # numba takes seconds to compile the assignment of a slice
            extended[number, column] = matrix[row, column]
        for index, column in enumerate(columns):
            rank, gap = 0, np.inf
            for rival in range(len(matrix)):
                if rival != row and not in_question[rival]:
                    rank += matrix[rival, column] > matrix[row, column]
                    gap = min(gap, matrix[row, column] - matrix[rival, column])
            extended[number, width + 2 * index] = rank
            extended[number, width + 2 * index + 1] = gap if gap < np.inf else 0
    return extended
