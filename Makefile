# Each target does its own set-up, in .venv. It needs only Python 3.10+ and Rust 1.89+.
PYTHON ?= python3
BIN := .venv/bin
# `make bench DATA=DIR` runs on your own sets; docs/accuracy.md says where to get ours.
DATA_FLAG := $(if $(DATA),--data $(DATA))
export VIRTUAL_ENV := $(CURDIR)/.venv
export PYO3_PYTHON := $(CURDIR)/$(BIN)/python

.PHONY: demo test test-rust lint docs pictures papers bench dist build

demo: build .venv/group-demo
	$(BIN)/python examples/demo.py

test: test-rust build .venv/group-test
	$(BIN)/pytest -q -n auto

test-rust: .venv/tools
	cargo test

lint: .venv/group-lint .venv/group-test
	cargo fmt --check
	cargo clippy --all-targets --all-features -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc --no-deps --document-private-items
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy

docs: build .venv/group-docs
	$(BIN)/sphinx-build -q -W docs site

pictures: build .venv/group-docs
	$(BIN)/python examples/shapes.py docs/images/shapes.png
	$(BIN)/python docs/pictures.py

papers: build .venv/group-papers
	PYTHONPATH=benches $(BIN)/python -m papers

bench: build .venv/group-test
	$(BIN)/python benches/tables.py $(DATA_FLAG)
	$(BIN)/python benches/working.py $(DATA_FLAG)
	$(BIN)/python benches/additive.py $(DATA_FLAG)
	$(BIN)/python benches/accuracy.py $(DATA_FLAG)
	$(BIN)/python benches/against_artlib.py $(DATA_FLAG)
	$(BIN)/python benches/against_forest.py $(DATA_FLAG)
	$(BIN)/python benches/scale.py $(DATA_FLAG)
	$(BIN)/python benches/streams.py $(DATA_FLAG)
	$(BIN)/python benches/drift.py $(DATA_FLAG)
	$(BIN)/python benches/clusters.py $(DATA_FLAG)
	$(BIN)/python benches/anomalies.py $(DATA_FLAG)
	$(BIN)/python benches/rules.py $(DATA_FLAG)
	cargo bench

dist: .venv/group-dist
	PATH="$(CURDIR)/$(BIN):$$PATH" maturin build --release --sdist --zig --compatibility manylinux2014 --out dist

build: .venv/tools
	PIP_QUIET=1 $(BIN)/maturin develop --release --quiet

.venv/tools:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "pip>=25.1" "maturin>=1.9.4,<2"
	touch $@

.venv/group-%: pyproject.toml .venv/tools
	$(BIN)/python -m pip install --quiet --group $*
	touch $@
