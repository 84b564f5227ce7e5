PYTHON ?= python3
BIN := .venv/bin
LOWEST := build/lowest
DEMO := build/demo

# Without bytecode, each process that a test starts takes seconds longer to import its libraries.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install quick docs notebooks test test-installs test-lowest demo

install: .venv/installed

.venv/installed: setup.cfg pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --editable ".[dev]"
	$(BIN)/python -c "from entityrank.text.spacy_pipeline import locate_pipeline; locate_pipeline()"
	touch $@

quick: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile -m "not slow"

docs: install
	$(BIN)/python -m mkdocs build

test: install docs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

notebooks: install
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python notebooks/regenerate.py

test-installs: install
	ENTITYRANK_INSTALLS="wheel sdist git" $(BIN)/pytest tests/test_installs.py

# The extras are named one by one, since `dev` pins torch. Test tools come afterwards, at their newest.
$(LOWEST)/installed: setup.cfg
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/pip install --quiet uv
	$(LOWEST)/bin/uv pip install --python $(LOWEST) --resolution lowest-direct --only-binary :all: \
		--no-binary entityrank --editable ".[dask,neural,notebooks,serve,transformer,zh]"
	$(LOWEST)/bin/uv pip install --python $(LOWEST) bm25s hypothesis playwright pypdf pytest python-pptx xlsxwriter
	touch $@

test-lowest: $(LOWEST)/installed
	OMP_NUM_THREADS=1 $(LOWEST)/bin/pytest --ignore tests/test_installs.py

demo: install
	mkdir -p $(DEMO)
	$(BIN)/entityrank make-cloze entityrank/sample/news-train.jsonl --style highlights --anonymize -o $(DEMO)/train.jsonl
	$(BIN)/entityrank make-cloze entityrank/sample/news-dev.jsonl --style highlights --anonymize -o $(DEMO)/dev.jsonl
	$(BIN)/entityrank extract $(DEMO)/train.jsonl --features chen2016 -o $(DEMO)/features
	$(BIN)/entityrank train $(DEMO)/features -o $(DEMO)/demo.model
	$(BIN)/entityrank evaluate $(DEMO)/demo.model $(DEMO)/dev.jsonl
	$(BIN)/entityrank ask "___ agreed to buy the airline" entityrank/sample/article.txt
