# Builds the core under sanitizers and for other platforms. From the top of the checkout:
#
#     make -j2 -f tests/c/Makefile [same-answers] [fuzz] [sanitized-tests]
#
# It needs x86-64 Linux, and the Debian packages that .ci/run lists.

BUILD ?= build/checks
PYTHON ?= python
FUZZ_OPTIONS ?= -seed=1 -runs=1000
# These spend their time in Python or in other programs, and ask the core nothing that the rest do not.
PYTEST_OPTIONS ?= --ignore=tests/browser --ignore=tests/test_notebooks.py --ignore=tests/io/cad \
    --ignore-glob='tests/io/test_ifc*' --ignore=tests/io/test_buildings.py --ignore=tests/cli \
    --ignore=tests/view --ignore=tests/test_docs.py --ignore=tests/analysis/formats \
    --ignore=tests/analysis/running

# How each build is compiled, into the folder of its name, and how it is run.
cc.asan = gcc -O1 -g1 -fPIC -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
cc.tsan = clang -O2 -g1 -fsanitize=thread
cc.fuzz = clang -O2 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all \
    -fno-sanitize-coverage=trace-cmp
cc.aarch64 = aarch64-linux-gnu-gcc -O2 -static
# GCC does not align the stack for AVX on Windows (its bug 54412).
cc.windows = x86_64-w64-mingw32-gcc -O2 -static -Wa,-muse-unaligned-vector-move
run.aarch64 = qemu-aarch64
# Wine's server lingers, and writes to its folder, after the program has ended.
run.windows = WINEPREFIX=$(abspath $(BUILD))/wine WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml= \
    sh -c 'wine "$$0"; status=$$?; wineserver -w; exit $$status'
DRIVEN = asan tsan aarch64 windows

# MSVC has neither GNU's extensions nor arrays of variable length.
FLAGS = -std=c17 -ffp-contract=off -fno-tree-vectorize -fno-math-errno -Icsrc \
    -Wall -Wextra -Wpedantic -Wvla -Werror
CORE = $(shell find csrc -name '*.c' -not -path 'csrc/python/*')
ASKING = tests/c/answers.c tests/c/dirt.c tests/c/motion_answers.c
objects = $(patsubst %.c,$(BUILD)/$1/%.o,$(CORE) $2)

define platform
$(BUILD)/$1/%.o: %.c
	@mkdir -p $$(@D)
	@$(cc.$1) $(FLAGS) $$(MORE_FLAGS) -MMD -MP -c $$< -o $$@
$(BUILD)/$1/csrc/traversal/kernels/avx2.o: MORE_FLAGS = $(if $(filter aarch64,$1),,-mavx2 -mfma)
$(BUILD)/$1/driver.exe: $(call objects,$1,$(ASKING) tests/c/driver.c)
	@$(cc.$1) $$^ -lm -o $$@
$(BUILD)/$1/hash: $(BUILD)/$1/driver.exe
	@$$(run.$1) $$< > $$@
endef
$(foreach name,$(DRIVEN) fuzz,$(eval $(call platform,$(name))))
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)

.PHONY: all same-answers fuzz sanitized-tests
.DELETE_ON_ERROR:
.DEFAULT_GOAL = all
all: same-answers fuzz sanitized-tests

# Windows ends its line with a carriage return.
same-answers: $(DRIVEN:%=$(BUILD)/%/hash)
	@grep . $^
	@test "$$(cat $^ | tr -d '\r' | sort -u | wc -l)" = 1

$(BUILD)/fuzz/fuzzer: $(call objects,fuzz,$(ASKING) tests/c/brute_force.c tests/c/fuzz.c)
	@$(cc.fuzz) -fsanitize=fuzzer $^ -o $@

fuzz: $(BUILD)/fuzz/fuzzer
	$< -verbosity=0 -print_funcs=0 -timeout=60 -artifact_prefix=$(BUILD)/fuzz/ $(FUZZ_OPTIONS)

# The tests run in a copy of the checkout, on an extension that has tests/c/faults.c linked in.
header_folder = -isystem $(shell $(PYTHON) -c 'import numpy, sysconfig; print($1)')
$(BUILD)/asan/csrc/python/%.o: MORE_FLAGS = -Wno-pedantic -DPy_LIMITED_API=0x030B0000 \
    $(call header_folder,numpy.get_include()) $(call header_folder,sysconfig.get_path("include"))
WRAPPED = malloc calloc realloc free pthread_create

$(BUILD)/asan/_core.abi3.so: $(call objects,asan,$(wildcard csrc/python/*.c) tests/c/faults.c)
	@$(cc.asan) -shared $(WRAPPED:%=-Wl,--wrap=%) $^ -lm -o $@

# Python is not built with the sanitizer, so its runtime is preloaded, and with it libstdc++ for the
# peers' exceptions. Python never frees much of what it holds, so tests/safety looks for leaks.
COPY = $(abspath $(BUILD))/asan/checkout
sanitized-tests: $(BUILD)/asan/_core.abi3.so
	@rm -rf $(COPY) && mkdir $(COPY)
	@cp -r README.md pyproject.toml csrc docs notebooks octcollide tests $(COPY)
	@rm -f $(COPY)/octcollide/_core*.so && cp $< $(COPY)/octcollide
	cd $(COPY) && PYTHONPATH=$(COPY) PYTHONMALLOC=malloc \
	    ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1 \
	    LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
	    $(PYTHON) -m pytest -q --capture=sys $(PYTEST_OPTIONS)
