"""Results laid out for the terminal, a web page, a paper or a workbook."""
