PREFIX ?= /usr/local
DIST ?= dist
CARGO_TARGET_DIR ?= $(CURDIR)/target
# `make STANDARD_ABI=no` leaves libmpi_abi.so.1 out, which halves the work. The tests need it.
STANDARD_ABI ?= yes
# The Fortran bindings are built where this compiler is found. `make FORTRAN=` leaves them out.
FORTRAN ?= gfortran
# `make test-real BRIEF=yes` leaves out the longest repetitions, as docs/testing.md lists them.
export BRIEF ?= no
REPETITIONS := passes_on_one_rank passes_on_two_ranks passes_on_five_ranks soft_roce::through_ucx
REPETITIONS += every_test_passes_under_the_check the_whole_suite_passes_over_ucx
REPETITIONS += verbs_on_soft_roce from_the_git_url rsmpi_builds
# `make soak` gives each job about LENGTH seconds. ONLY picks tests by name.
SEED ?= $(shell date +%s)
LENGTH ?= 60
ONLY ?=

RELEASE := $(CARGO_TARGET_DIR)/release
STAGE := $(CARGO_TARGET_DIR)/stage
STANDARD_PACKAGE := $(if $(filter no,$(STANDARD_ABI)),,-p runnel-standard-abi)
VERBS := $(RELEASE)/librunnel_verbs.so
HAS_FORTRAN := $(if $(FORTRAN),$(shell command -v $(FORTRAN)))
BINDINGS := $(CARGO_TARGET_DIR)/fortran
DESTINATION = $(DESTDIR)$(PREFIX)
# `--cfg loom` changes every crate, so a directory of its own keeps both builds warm.
LOOM := RUSTFLAGS="--cfg loom" CARGO_TARGET_DIR="$(CARGO_TARGET_DIR)/loom"
MODELS_LOG := $(CARGO_TARGET_DIR)/models.log
ON_HARDWARE := RUNNEL_PREFIX="$(STAGE)" RUNNEL_TEST_GPU=hardware cargo test -p runnel-tests --test gpu --
COMPARE := bench/compare --runnel "$(STAGE)"

.PHONY: build fortran verbs install dist stage demo test test-real test-gpu soak lint bench

build:
	cargo build --release -p runnel-c-abi -p runnel-launcher $(STANDARD_PACKAGE)

fortran: build
	mkdir -p "$(BINDINGS)"
	cp -p fortran/glue/* include/mpi.h "$(BINDINGS)"
	cargo run --quiet -p runnel-fortran -- "$(BINDINGS)"
	$(MAKE) --no-print-directory -j2 -C "$(BINDINGS)" FORTRAN="$(FORTRAN)" LIBRARIES="$(RELEASE)"

# The plug-in for InfiniBand and RoCE. docs/verbs.md lists what its build needs.
verbs:
	cargo rustc --release -p runnel-verbs --features rdma-core --crate-type cdylib

# Once the plug-in has been built, it is kept up to date and installed too.
install: build $(if $(HAS_FORTRAN),fortran) $(if $(wildcard $(VERBS)),verbs)
	install -d "$(DESTINATION)/bin" "$(DESTINATION)/lib/pkgconfig" "$(DESTINATION)/include"
	install "$(RELEASE)/mpiexec" "$(RELEASE)/mpicc" "$(RELEASE)/mpicxx" "$(RELEASE)/runnel" \
		"$(DESTINATION)/bin"
	ln -sf mpiexec "$(DESTINATION)/bin/mpirun"
	ln -sf mpicxx "$(DESTINATION)/bin/mpic++"
	install "$(RELEASE)/libmpi.so" "$(DESTINATION)/lib/libmpi.so.12"
	for name in libmpi.so libmpich.so.12 librunnel.so.0; do \
		ln -sf libmpi.so.12 "$(DESTINATION)/lib/$$name" || exit; \
	done
	[ ! -e "$(VERBS)" ] || install "$(VERBS)" "$(DESTINATION)/lib/librunnel-verbs.so"
	install -m 644 include/mpi.h "$(DESTINATION)/include"
	for name in runnel mpi mpi-c mpi-cxx mpich; do \
		install -m 644 package/mpi.pc "$(DESTINATION)/lib/pkgconfig/$$name.pc" || exit; \
	done
ifneq ($(HAS_FORTRAN),)
	install "$(RELEASE)/mpifort" "$(DESTINATION)/bin"
	ln -sf mpifort "$(DESTINATION)/bin/mpif90"
	ln -sf mpifort "$(DESTINATION)/bin/mpif77"
	install "$(BINDINGS)/libmpifort.so.12" "$(DESTINATION)/lib"
	ln -sf libmpifort.so.12 "$(DESTINATION)/lib/libmpifort.so"
	install -m 644 "$(BINDINGS)/mpif.h" "$(BINDINGS)/mpi.mod" "$(BINDINGS)/mpi_f08.mod" \
		"$(DESTINATION)/include"
	install -m 644 package/mpi-fort.pc "$(DESTINATION)/lib/pkgconfig"
endif
ifneq ($(STANDARD_PACKAGE),)
	install "$(RELEASE)/libmpi_abi.so" "$(DESTINATION)/lib/libmpi_abi.so.1"
	ln -sf libmpi_abi.so.1 "$(DESTINATION)/lib/libmpi_abi.so"
	ln -sf libmpi_abi.so.1 "$(DESTINATION)/lib/librunnel_abi.so.0"
	ln -sf mpicc "$(DESTINATION)/bin/mpicc_abi"
	ln -sf mpicxx "$(DESTINATION)/bin/mpicxx_abi"
	install -m 644 include/mpi_abi.h "$(DESTINATION)/include"
endif

# A tarball and a wheel, in DIST.
dist:
	python3 package/runnel_build.py "$(DIST)"

# The installation that the demo, the tests and the benchmarks use.
stage:
	@$(MAKE) --no-print-directory install DESTDIR= PREFIX="$(STAGE)" WERROR=-Werror

demo: stage
	"$(STAGE)/bin/mpicc" -O2 -pthread examples/streams.c -o "$(CARGO_TARGET_DIR)/demo"
	"$(STAGE)/bin/mpiexec" -n 2 "$(CARGO_TARGET_DIR)/demo"

# The loom models run beside the other tests, which often leave a processor idle.
test: stage
	cargo test --workspace --no-run
	$(LOOM) cargo test -p runnel --lib model >"$(MODELS_LOG)" 2>&1 & \
		RUNNEL_PREFIX="$(STAGE)" cargo test --workspace --no-fail-fast; tests=$$?; \
		wait $$!; models=$$?; cat "$(MODELS_LOG)"; exit $$((tests | models))

# Everything that needs outside programs; ci/install fetches them.
test-real: verbs
	@$(MAKE) --no-print-directory stage
	RUNNEL_PREFIX="$(STAGE)" cargo test --workspace --no-fail-fast --tests -- --ignored \
		$(if $(filter yes,$(BRIEF)),$(addprefix --skip ,$(REPETITIONS)))
	$(if $(filter yes,$(BRIEF)),,ci/weaken-orderings)

# Fuzzes the decoders, then runs random traffic on every transport. It needs what test-real needs.
soak: verbs
	@$(MAKE) --no-print-directory stage
	export RUNNEL_PREFIX="$(STAGE)" SOAK_SEED=$(SEED) SOAK_SECONDS=$(LENGTH); \
		$(if $(filter-out fuzz,$(ONLY)),,cargo test --workspace --lib --no-fail-fast fuzz:: &&) \
		cargo test --workspace --test soak -- --include-ignored --test-threads 1 --nocapture $(ONLY)

# The GPU tests on this machine's GPU, in place of the simulated driver that `test` uses.
test-gpu: stage
	$(ON_HARDWARE) --exact programs::the_driver_finds_a_gpu
	$(ON_HARDWARE) --skip simulated_
	RUNNEL_PREFIX="$(STAGE)" RUNNEL_TEST_GPU=hardware cargo test -p runnel-mpi --test ranks gpu::

lint:
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- -D warnings
	cargo clippy --release -p runnel-verbs --features rdma-core -- -D warnings
	$(LOOM) cargo clippy -p runnel --all-targets -- -D warnings
	ci/lint-scripts

bench: stage
	cargo bench -p runnel-bench
	bench/faults --runnel "$(STAGE)"
	bench/yardstick/peers.sh
	$(COMPARE) --check first; first=$$?; \
		$(COMPARE) --check tuned tcp-latency tcp-stream-rate tcp-bandwidth && exit $$first
