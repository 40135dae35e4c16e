PYTHON ?= python3
VENV := .venv
# Ansible and molecule look for their sister programs on the PATH.
RUN := PATH="$$PWD/$(VENV)/bin:$$PATH"
PYTEST := $(RUN) python -m pytest --numprocesses 2 --dist worksteal

.PHONY: help install demo test test-slow lint bench clean

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile

install: $(VENV)/installed ## Install the Python packages and the lab's servers, inside this folder
	@$(RUN) python -m lab install

$(VENV)/installed: requirements.txt requirements-dev.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --requirement requirements-dev.txt
	touch $@

demo: install ## Share three GPUs among twelve sessions, in a local lab
	@$(RUN) python -m lab.demo

test: install ## Test every module and role; pass options to pytest with ARGS=
	$(PYTEST) -m "not slow" $(ARGS)

test-slow: install ## Run the longer tests: older versions, and rarer paths
	$(PYTEST) -m slow $(ARGS)

lint: $(VENV)/installed ## Run ruff, mypy and ansible-lint
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) ansible-lint

bench: install ## Time the modules beside their peers
	@$(RUN) python -m benchmarks

clean: ## Stop the lab and remove all that the other targets made
	if [ -d .lab ]; then $(RUN) python -m lab down; fi
	rm -rf $(VENV) .ansible .cache .hypothesis .lab
