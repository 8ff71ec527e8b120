# Builds libmpifort.so.12 and the modules. It runs in a directory that has these files, mpi.h, and
# what the generator writes. LIBRARIES names the directory of libmpi.so.
OBJECTS := entries.o profiling_entries.o modules.o
OBJECTS += buffers.o call.o callbacks.o copies.o language.o representations.o
OBJECTS += requests.o section.o sentinels.o text.o

libmpifort.so.12: $(OBJECTS) aliases.ld Makefile
	$(CC) -shared -o $@ $(OBJECTS) aliases.ld -L"$(LIBRARIES)" -lmpi -pthread \
		-Wl,-soname,$@,-z,defs,--enable-new-dtags,-rpath,'$$ORIGIN'

%.o: %.c $(wildcard *.h) Makefile
	$(CC) -std=gnu11 -O2 -fPIC -Wall -Wextra $(WERROR) -I. -c $<

modules.o: modules.f90 Makefile
	$(FORTRAN) -O2 -fPIC -ffree-line-length-none -Wall $(WERROR) -c $<
