PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench browser deploy

run: .venv/app.stamp
	$(BIN)/python app.py $(ARGS)

test: .venv/dev.stamp browser
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/dev.stamp browser
	$(BIN)/python -m bench $(ARGS)

# Uploads the committed files. The hardware applies when the Space is first created.
HARDWARE ?= zero-a10g
deploy: .venv/app.stamp
	@test -n "$(SPACE)" || { echo "Usage: make deploy SPACE=owner/name [HARDWARE=l4x1]"; exit 2; }
	$(BIN)/hf repos create "$(SPACE)" --type space --sdk gradio --flavor "$(HARDWARE)" --exist-ok
	folder=$$(mktemp -d) && git archive HEAD | tar -x -C "$$folder" && \
	$(BIN)/hf upload "$(SPACE)" "$$folder" . --type space --delete "*"; status=$$?; rm -rf "$$folder"; exit $$status

# Uses a Chromium on PATH. Without one, takes Debian's as root, and otherwise Playwright's.
browser: .venv/dev.stamp
	@command -v chromium || command -v chromium-browser || command -v google-chrome || \
	{ [ "$$(id -u)" = 0 ] && grep -qx ID=debian /etc/os-release && apt-get update -qq && apt-get install -y -qq chromium; } || \
	$(BIN)/playwright install chromium

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/app.stamp: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install -r requirements.txt
	touch $@

.venv/dev.stamp: requirements.txt requirements-dev.txt | $(BIN)/python
	$(BIN)/python -m pip install -r requirements-dev.txt
	touch $@
