# The everyday commands. Each installs the Debian packages that it needs and the machine lacks.

BUILD ?= build
CMAKE_FLAGS ?=
PREFIX ?= /usr/local
TARGET ?= gfx1100
ONLY ?= .
PROGRAMS ?= all
SUITES ?= ../shared
PYTHON = /usr/bin/python3
export LATHE = $(abspath $(BUILD))/lathe

# $(call configure,PACKAGE GROUPS,WHETHER TO BUILD THE TESTS)
configure = scripts/install-packages $(1) && \
	cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING -DLATHE_TESTS=$(2) $(CMAKE_FLAGS) >/dev/null

.PHONY: all install deb demo test hunt peer conformance fuzz budget bench bench-compare bench-passes bench-run lint clean

all:
	@$(call configure,build,OFF)
	@cmake --build $(BUILD) --target lathe_program

install: all
	@cmake --build $(BUILD)
	@cmake --install $(BUILD) --prefix $(PREFIX)
	@[ $$(id -u) != 0 ] || [ -n "$(DESTDIR)" ] || ldconfig

deb: all
	@scripts/install-packages deb
	@cmake --build $(BUILD) --target package

demo: all
	@examples/demo $(TARGET)

test:
	@$(call configure,build test deb,ON)
	@cmake --build $(BUILD) --target $(PROGRAMS)
	ctest --test-dir $(BUILD) --parallel $$(nproc) --output-on-failure --no-tests=error -R '$(ONLY)'

hunt:
	@$(call configure,build test,ON)
	@cmake --build $(BUILD) --target hunt
	$(BUILD)/hunt --count 20000

peer: all
	@scripts/install-packages test peer
	@cmake --build $(BUILD) --target peer

conformance: peer
	@$(call configure,build,ON)
	@cmake --build $(BUILD) --target hasvk hunt-lavapipe intel_verify haswell_listing translator
	PYTHONPATH=tests:bench $(PYTHON) tests/conformance/run.py $(SUITES)

fuzz: all
	@scripts/install-packages test fuzz
	@cmake -S . -B $(BUILD)-fuzz -G Ninja --log-level=WARNING -DCMAKE_C_COMPILER=clang \
		-DLATHE_FUZZ=ON -DLATHE_SANITIZE=ON -DLATHE_LTO=OFF >/dev/null
	@cmake --build $(BUILD)-fuzz --target fuzzers
	PYTHONPATH=tests $(PYTHON) tests/fuzz/run.py $(BUILD)-fuzz/tests/fuzz $(FUZZ)

budget: all
	@scripts/install-packages test peer
	$(PYTHON) bench/budget.py

# Every figure of docs/performance.md.
bench: peer
	@scripts/install-packages bench
	$(PYTHON) bench/figures.py --samples $(SUITES)/samples --plot $(BUILD)/speed.png
	$(PYTHON) bench/specialised.py gfx1030 gfx1100 gfx1200
	$(PYTHON) bench/process.py gfx1100
	for target in gfx900 gfx1030 gfx1100 gfx1200; do $(MAKE) bench-run TARGET=$$target || exit; done
	for target in gfx1100 hsw; do $(MAKE) bench-passes TARGET=$$target || exit; done
	for stage in compute vertex fragment; do \
		$(PYTHON) bench/passes.py tgl --stages $$stage --passes cmod coalesce-payloads || exit; done
	$(PYTHON) bench/payloads.py
	$(PYTHON) bench/scaling.py gfx1100

bench-compare: peer
	$(PYTHON) bench/compare.py --samples $(SUITES)/samples $(TARGET)

bench-passes: all
	$(PYTHON) bench/passes.py --samples $(SUITES)/samples $(TARGET)

bench-run: peer
	PYTHONPATH=tests:bench $(PYTHON) tests/conformance/against_aco.py --target $(TARGET)

# Clang lacks the flags of the optimised build.
lint: override BUILD := $(BUILD)-lint
lint: override CMAKE_FLAGS += -DLATHE_LTO=OFF
lint:
	@$(call configure,build test lint,ON)
	@cmake --build $(BUILD) --target generated/build_id.inc generated/report_page.inc
	scripts/lint $(BUILD)

clean:
	rm -rf $(BUILD) $(BUILD)-lint
