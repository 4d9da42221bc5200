.DEFAULT_GOAL := help

BASE_PYTHON ?= python3
VENV ?= .venv
PYTHON := $(VENV)/bin/python
RECIPE ?= compact
RUN ?= runs/$(basename $(notdir $(RECIPE)))
# Some shells export NAME; only the command line should set it.
NAME =
on = $(filter-out 0,$(1))
HUB = --owner "$(OWNER)" $(if $(NAME),--name "$(NAME)") \
	$(if $(call on,$(PRIVATE)),--private) $(if $(call on,$(DRY_RUN)),--dry-run)

export GRADIO_ANALYTICS_ENABLED := False
export HF_HUB_DISABLE_TELEMETRY := 1
export HF_UPDATE_DOWNLOAD_COUNTS := 0

# Every documented target is a command, even where a folder has the same name.
.PHONY: $(shell sed -n 's/^\([a-z-]*\):.*\#\# .*/\1/p' Makefile)

# One stamp for each extra, so that a target installs only what it needs.
SPACE := $(VENV)/.installed-space
CHAT := $(VENV)/.installed-llm
TOOLS := $(VENV)/.installed-all
DEV := $(VENV)/.installed-dev

$(PYTHON):
	@$(BASE_PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "HEARTS needs Python 3.11 or later: make BASE_PYTHON=python3.11 ..." >&2; exit 2; }
	$(BASE_PYTHON) -m venv $(VENV)

# Or a choice of Python would be ignored wherever the environment exists already.
ifeq ($(origin BASE_PYTHON)$(wildcard $(PYTHON)),command line$(PYTHON))
ifneq ($(shell $(BASE_PYTHON) --version),$(shell $(PYTHON) --version))
$(error $(VENV) was made with another Python. Delete it, or add VENV=another-folder)
endif
endif

$(VENV)/.installed-%: pyproject.toml constraints.txt | $(PYTHON)
	$(PYTHON) -m pip install --quiet --constraint constraints.txt --editable '.[$*]'
	@touch $@ $(if $(filter dev,$*),$(TOOLS)) $(if $(filter dev all,$*),$(SPACE) $(CHAT))

help: ## List these targets. ARGS="..." passes options on to most of them
	@awk -F ':.*## ' '/^##@/ {print "\n" substr($$0, 5)} /^[a-z-]+:.*## / {printf "  %-18s %s\n", $$1, $$2}' Makefile

##@ Start here

space: $(SPACE) $(if $(call on,$(FULL)),$(CHAT)) ## Open the web app. FULL=1 adds the local chat model and regard
	$(if $(call on,$(FULL)),HEARTS_SPACE_LLM="$${HEARTS_SPACE_LLM:-local}") $(PYTHON) -m space $(ARGS)

test: $(DEV) ## Run the tests
	$(PYTHON) -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

install: $(DEV) ## Set up .venv with every extra and the development tools

lint: $(DEV) ## Run ruff, mypy and import-linter
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports --no-cache

##@ Data

dataset: $(TOOLS) ## Build ./emgsd, for load_dataset("emgsd")
	$(PYTHON) -m dataset_builder emgsd $(ARGS)

dataset-contrast: $(TOOLS) ## Build ./hearts-contrast, the model-written contrast set
	$(PYTHON) -m dataset_builder hearts-contrast $(ARGS)

dataset-filters: $(TOOLS) ## Filter SeeGULL and WinoQueer as the paper did, into reports/filters
	$(PYTHON) -m dataset_builder filters $(ARGS)

dataset-report: emgsd/README.md ## Describe ./emgsd in reports/dataset/report.html
	$(PYTHON) -m dataset_builder report $(ARGS)

dataset-extend: $(TOOLS) ## Add a group: FILE=examples/age-stereotypes.csv GROUP=age
	$(PYTHON) -m dataset_builder extend "$(FILE)" --group "$(GROUP)" $(ARGS)

emgsd/README.md: | $(TOOLS)
	$(PYTHON) -m dataset_builder emgsd

##@ Models

train: emgsd/README.md ## Train or resume RECIPE=compact, with SET="KEY=VALUE ..." and PUSH=1
	$(PYTHON) -m training "$(RECIPE)" $(SET) $(ARGS) --out "$(RUN)"
	$(if $(call on,$(PUSH)),$(PYTHON) -m model_card.publish "$(RUN)" $(HUB))

card: $(TOOLS) ## Render the card of RUN=runs/compact from its run.json
	$(PYTHON) -m model_card "$(RUN)"

STAGES := compact screen mixed reweighted groundwork paper-first paper scout judge-first judge student

model: emgsd/README.md ## Retrain the bundled models, measure them and put them in the package
	for recipe in $(STAGES); do $(PYTHON) -m training $$recipe || exit; done
	$(PYTHON) -m training.bundle paper
	$(PYTHON) -m training.bundle default
	$(PYTHON) -m training.screen paper
	$(PYTHON) -m training.screen default
	$(PYTHON) -m benchmarks.robustness --record

regard: $(TOOLS) ## Train a regard classifier into runs/regard
	$(PYTHON) -m dataset_builder regard
	$(PYTHON) -m training regard

##@ The Hub: OWNER=you, and optionally NAME=, PRIVATE=1, DRY_RUN=1

push-dataset: emgsd/README.md ## Publish ./emgsd, or DATASET=hearts-contrast
	$(PYTHON) -m dataset_builder.publish $(or $(DATASET),emgsd) $(HUB)

push-model: $(TOOLS) ## Publish the bundled model, or RUN=paper, RUN=judge or RUN=runs/NAME
	$(PYTHON) -m model_card.publish $(if $(filter filefile,$(origin RUN)$(origin RECIPE)),bundled,"$(RUN)") $(HUB)

push-measurement: $(TOOLS) ## Publish the measurement, for evaluate.load("you/stereotypes")
	$(PYTHON) -m model_card.measurement $(HUB)

push-space: $(TOOLS) ## Publish the web app
	$(PYTHON) -m space.publish $(HUB) $(ARGS)

release: $(TOOLS) ## Build, train ALBERT, DistilBERT and BERT, and publish everything (hours)
	$(PYTHON) -m training.release $(RECIPES) $(HUB)
	$(MAKE) push-space

##@ Measurements

results: $(TOOLS) ## Write docs/results.md from the records that the targets below leave
	$(PYTHON) -m benchmarks.results_page

study: emgsd/README.md $(DEV) ## Fill the paper's Table 1, for all models or MODELS="compact ..."
	$(PYTHON) -m benchmarks.model_study run $(MODELS) $(ARGS); status=$$?; \
		$(PYTHON) -m benchmarks.model_study report && exit $$status

eval-robustness: $(TOOLS) ## False findings and misses on held-out writing, for MODEL=... (default: the bundled one)
	$(PYTHON) -m benchmarks.robustness $(MODEL) $(ARGS)

eval-adapt: $(TOOLS) ## What hearts adapt learns and forgets, on two model-written scenarios
	$(PYTHON) -m benchmarks.adapting $(ARGS)

bench: emgsd/README.md ## Speed and memory, beside version 0.1.0, alex and a transformers pipeline
	$(PYTHON) -m benchmarks.speed $(ARGS)

bench-explain: emgsd/README.md ## Speed of explanations, beside the paper's recipe
	$(PYTHON) -m benchmarks.explanations.speed $(ARGS)

study-explain: emgsd/README.md ## Agreement, faithfulness and plausibility of explanations
	$(PYTHON) -m benchmarks.explanations.study $(ARGS)

study-editor: $(TOOLS) ## Rewrite 150 held-out sentences with the built-in editor
	$(PYTHON) -m benchmarks.editor $(ARGS)

bench-editor: $(TOOLS) ## Speed of the built-in editor, beside the first release's local rewrite
	$(PYTHON) -m benchmarks.editor.speed $(ARGS)

study-meaning: $(TOOLS) ## Test the checks of chat answers on paraphrases and changed facts
	$(PYTHON) -m benchmarks.rewriting.meaning $(ARGS)

study-rewrite: $(TOOLS) ## Rewrite 60 flagged sentences by both methods, and judge the results
	$(PYTHON) -m benchmarks.rewriting $(ARGS)

study-zero-shot: emgsd/README.md ## The paper's zero-shot baseline, with a local chat model
	$(PYTHON) -m benchmarks.llm_baseline $(ARGS)

bench-space: $(SPACE) ## Latency of the web app under 20 concurrent clients
	$(PYTHON) -m benchmarks.space_load $(ARGS)
