# Paths are relative, so that the checkout may have spaces in its path.
OWN_PIXI := .tools/pixi/bin/pixi
PIXI := $(if $(shell command -v pixi),pixi,$(OWN_PIXI))
CONDA := $(firstword $(foreach tool,micromamba mamba conda,$(if $(shell command -v $(tool)),$(tool))))
BUILT := install/.built
PEERS := .tools/peers/bin/python

.PHONY: setup demo test lint benchmark clean

setup: $(BUILT)
	@command -v pixi >/dev/null || { \
	  for folder in "$$HOME/.local/bin" "$$HOME/bin" /usr/local/bin; do \
	    case ":$$PATH:" in *":$$folder:"*) \
	      ln -sf "$$PWD/$(OWN_PIXI)" "$$folder/pixi" 2>/dev/null && echo "Linked pixi into $$folder." && exit;; \
	    esac; \
	  done; \
	  echo "To call pixi yourself: export PATH=\"$$PWD/$(dir $(OWN_PIXI)):\$$PATH\""; }

demo: setup
	$(PIXI) run python examples/demo.py

test: lint
	$(PIXI) run pytest --numprocesses 2 --dist loadfile

lint: setup
	$(PIXI) run ruff check .
	$(PIXI) run ruff format --check .
	$(PIXI) run mypy
	$(PIXI) run lint-imports

benchmark: setup $(PEERS)
	$(PIXI) run python benchmarks/commands.py $(if $(LOG),"$(LOG)")
	$(PIXI) run $(PEERS) benchmarks/attitude.py
	$(PIXI) run $(PEERS) benchmarks/quadrotor.py
	$(PIXI) run python benchmarks/flight_logs.py speed
	$(PIXI) run python benchmarks/gazebo.py
	$(PIXI) run python benchmarks/ros.py
	$(PIXI) run python benchmarks/firmware.py

clean:
	rm -rf build install log out

$(BUILT): pixi.toml pyproject.toml package.xml CMakeLists.txt $(wildcard msg/* launch/*.py config/*) \
		| $(filter $(OWN_PIXI),$(PIXI))
	$(PIXI) install
	@# pixi leaves libraries uncompiled. Some hold files that are not Python 3, hence the ignored status.
	@$(PIXI) run python -m compileall -qq -j0 -x '/tests?/' .pixi/envs/default/lib/python3.11 smc_rl_control \
		>/dev/null 2>&1 || true
	$(PIXI) run colcon --log-level error build --paths . --merge-install --cmake-args -DBUILD_TESTING=OFF -Wno-dev >/dev/null
	@touch $@

# The peers sit on top of our environment, so that both sides of a comparison share a process.
$(PEERS): | $(BUILT)
	$(PIXI) run python -m venv --system-site-packages .tools/peers
	$(PIXI) run $@ -m pip install --quiet stable-baselines3 crazyflow rotorpy || { rm -rf .tools/peers; exit 1; }

$(OWN_PIXI):
ifdef CONDA
	$(CONDA) create --yes --quiet --prefix "$$PWD/.tools/pixi" --override-channels --channel conda-forge "pixi>=0.60"
else
	curl -fsSL https://pixi.sh/install.sh | PIXI_HOME="$$PWD/.tools/pixi" PIXI_NO_PATH_UPDATE=1 sh
	@test -x $@
endif
