"""Run the benchmarks, and print a Markdown table."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import documents, extraction, filling, prediction, processes, release, retrieval, serving
from benchmarks.setting import Setting

BENCHMARKS = {
    "memory": processes.measure_memory,
    "fitting-memory": processes.measure_fitting_memory,
    "indexing": retrieval.measure_indexing,
    "start-up": processes.measure_start_up,
    "first-questions": processes.measure_first_questions,
    "plain-trees": processes.measure_plain_trees,
    "fitting-jobs": processes.measure_fitting_jobs,
    "extraction": extraction.measure,
    "own-template": extraction.measure_own_template,
    "release": release.measure,
    "prediction": prediction.measure,
    "filling": filling.measure,
    "asking": retrieval.measure_asking,
    "serving": serving.measure,
    "following": serving.measure_following,
    "updating": retrieval.measure_updating,
    "reading": documents.measure_reading,
    "real-documents": documents.measure_real_documents,
    "workbook": documents.measure_workbook,
    "large-workbook": documents.measure_large_workbook,
    "large-texts": documents.measure_large_texts,
    "refusals": documents.measure_refusals,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("--work", type=Path, default=Path("build/work"), help="where made questions are kept")
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS))
    arguments = parser.parse_args()
    print("| Measure | Figures | Result | Target | |\n|---|---|--:|--:|---|")
    with tempfile.TemporaryDirectory(prefix="entityrank-") as scratch:
        setting = Setting(arguments.data, arguments.work, Path(scratch))
        for name in filter(arguments.only.__contains__, BENCHMARKS):
            for result in BENCHMARKS[name](setting):
                print(result, flush=True)


if __name__ == "__main__":
    main()
